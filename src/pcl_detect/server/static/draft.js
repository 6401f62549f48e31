// The draft as a row of blocks, kept in step with the text box. A keystroke redraws one block.
import { Block } from "./block.js";
import { inStringOffsets, post } from "./server.js";

// The browser skips a whole section of blocks that did not change, but would visit each block.
const SECTION_BLOCKS = 32;
// The start of a line of text that follows a blank line.
const AFTER_BLANK_LINE = /(?=[^\S\n]*\S)(?<=\n[^\S\n]*\n)/y;

export class Draft {
  // The text box's value and a line end, without which an empty last line takes up no room.
  #text;
  blocks;
  isSplit;

  constructor(box, backdrop) {
    this.box = box;
    this.backdrop = backdrop;
    this.startAnew();
  }

  // Call when the text box holds another draft.
  startAnew() {
    this.#text = `${this.box.value}\n`;
    this.blocks = [];
    this.isSplit = false;
    this.backdrop.replaceChildren(document.createElement("section"));
    this.#recut(0, 0, cutsAtBlankLines(this.#text, 0, this.#text.length), []);
  }

  // Call after each edit in the text box.
  follow() {
    const [before, after] = [this.#text, `${this.box.value}\n`];
    const { from, to } = replacedPart(before, after, this.box.selectionEnd);
    const growth = after.length - before.length;
    const [first, last] = [this.indexAt(from), this.indexAt(to)];
    const linesRemoved = before.slice(from, to).includes("\n");
    // A mark stretches over what is typed in it, and goes when whole lines go with it.
    const marks = marksOf(this.blocks.slice(first, last + 1))
      .filter(({ start, end }) => !(linesRemoved && from <= start && end <= to));
    for (const mark of marks) {
      mark.start = mark.start >= to ? mark.start + growth : Math.min(mark.start, from);
      mark.end = mark.end <= from ? mark.end : Math.max(mark.end, to) + growth;
    }
    this.#text = after;
    this.isSplit = false;
    const cuts = cutsAtBlankLines(after, this.blocks[first].start, this.blocks[last].end + growth);
    for (let index = last + 1; index < this.blocks.length; index++) {
      this.blocks[index].start += growth;
    }
    this.#recut(first, last + 1, cuts, marks);
  }

  // The server says what the paragraphs are, by the rule that it reads a text file with.
  async split() {
    const text = this.#text;
    const { paragraphs } = await post("split", { text: text.slice(0, -1) });
    if (text !== this.#text) return;
    const byLine = new Map([[0, { start: 0, end: 0 }]]);
    for (const span of inStringOffsets(text, paragraphs)) {
      byLine.set(text.lastIndexOf("\n", span.start) + 1, span);
    }
    const cuts = [...byLine.keys(), text.length];
    const cutAfter = new Map(cuts.map((cut, index) => [cut, cuts[index + 1]]));
    const fits = (block) => cutAfter.get(block.start) === block.end;
    const kept = new Map(this.blocks.filter(fits).map((block) => [block.start, block]));
    const marks = marksOf(this.blocks.filter((block) => !fits(block)));
    this.#recut(0, this.blocks.length, cuts, marks, kept);
    for (const block of this.blocks) {
      const { start, end } = byLine.get(block.start);
      block.lead = start - block.start;
      block.paragraph ??= block.text.slice(block.lead, end - block.start);
    }
    this.isSplit = true;
  }

  indexAt(offset) {
    return firstIndex(this.blocks.length, (index) => this.blocks[index].end > offset);
  }

  // The first block that reaches below `y` in the window, or the number of blocks.
  indexBelow(y) {
    const bottom = (index) => this.blocks[index].element.getBoundingClientRect().bottom;
    return firstIndex(this.blocks.length, (index) => bottom(index) > y);
  }

  // Replaces the blocks from `first` up to `last` with one between each two `cuts`.
  #recut(first, last, cuts, marks, kept = new Map()) {
    let passed = 0;
    let previous = this.blocks[first - 1];
    const fresh = cuts.slice(1).map((end, index) => {
      const start = cuts[index];
      if (kept.has(start)) return (previous = kept.get(start));
      const firstMark = passed;
      while (marks[passed]?.start < end) passed++;
      const block = new Block(start, this.#text.slice(start, end), marks.slice(firstMark, passed));
      if (previous) previous.element.after(block.element);
      else this.backdrop.firstChild.prepend(block.element);
      return (previous = block);
    });
    for (const block of this.blocks.slice(first, last)) {
      if (kept.get(block.start) !== block) block.element.remove();
    }
    this.blocks = this.blocks.slice(0, first).concat(fresh, this.blocks.slice(last));
    for (const section of [...this.backdrop.children]) keepSmall(section);
  }
}

// Takes the marks from these blocks, and makes them count from the draft's start.
function marksOf(blocks) {
  return blocks.flatMap(({ start, marks }) => marks.map(
    (mark) => Object.assign(mark, { start: start + mark.start, end: start + mark.end })));
}

// The part of `before` that an edit replaced. An edit ends at the caret, or past it after an undo.
function replacedPart(before, after, caret) {
  const shorter = Math.min(before.length, after.length);
  const differ = (start, end) => before.slice(start, end) !== after.slice(start, end);
  const startsDiffer = (index, low) => differ(low, index + 1);
  const endsDiffer = (index, low) => differ(-index - 1, -low || undefined);
  const sameEnd = firstIndex(Math.min(shorter, after.length - caret), endsDiffer);
  return { from: firstIndex(shorter - sameEnd, startsDiffer), to: before.length - sameEnd };
}

// A stand-in for the server's split, which keeps the blocks small until that comes.
function cutsAtBlankLines(text, start, end) {
  const cuts = [start];
  for (let line = start; (line = text.indexOf("\n", line) + 1) < end;) {
    AFTER_BLANK_LINE.lastIndex = line;
    if (AFTER_BLANK_LINE.test(text)) cuts.push(line);
  }
  return [...cuts, end];
}

function keepSmall(section) {
  if (section.childElementCount && section.childElementCount <= 2 * SECTION_BLOCKS) return;
  const blocks = [...section.children];
  for (let index = 0; index < blocks.length; index += SECTION_BLOCKS) {
    const smaller = document.createElement("section");
    smaller.append(...blocks.slice(index, index + SECTION_BLOCKS));
    section.before(smaller);
  }
  section.remove();
}

// A binary search: the first index for which `holds` is true, or `count`.
// `holds` is also given the lowest index that is not ruled out yet.
function firstIndex(count, holds) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle, low)) high = middle;
    else low = middle + 1;
  }
  return low;
}
