// The cards in the margin. Only those near the window exist, however long the draft is.
import { page, say } from "./elements.js";

// Heights in lines of the draft. A card shows as much as fits above the next one.
const LINES = { full: 11, brief: 4.5 };
// A paragraph of more characters than this may hide a sentence from some detectors.
const LONG_PARAGRAPH = 500;
const HEADINGS = {
  pending: "Not checked yet",
  refused: "Could not be checked",
  checked: "Not flagged",
  fine: "Judged fine",
  patronizing: "Judged patronizing",
};

// Each has a block, and one of its marks or none. The key is the mark, or else the block.
let cards = new Map();
let litMark;

// The block at the caret, and the last of its marks that the caret has reached, or else its first.
export function atCaret(draft) {
  const caret = draft.box.selectionStart;
  const block = draft.blocks[draft.indexAt(caret)];
  const mark = block.marks.findLast(({ start }) => block.start + start <= caret) ?? block.marks[0];
  return { block, mark };
}

export function cardHolding(element) {
  return [...cards.values()].find((card) => card.element.contains(element));
}

export function showCards(draft, blinded) {
  const current = atCaret(draft);
  const line = parseFloat(getComputedStyle(draft.box).lineHeight);
  const reach = LINES.full * line;
  const [first, last] = [draft.indexBelow(-reach), draft.indexBelow(innerHeight + reach)];
  const hadFocus = page.notes.contains(document.activeElement);

  const earlier = cards;
  cards = new Map();
  for (const block of draft.blocks.slice(first, last + 1)) {
    for (const mark of subjectsIn(block, block === current.block)) {
      const element = earlier.get(mark ?? block)?.element ?? newCard(mark);
      cards.set(mark ?? block, { element, block, mark });
    }
  }
  for (const [key, { element }] of earlier) if (!cards.has(key)) element.remove();

  const shown = [...cards.values()];
  const currentCard = cards.get(current.mark ?? current.block);
  const tops = topsOf(shown, line);
  let coveredTo = -Infinity;
  shown.forEach((card, index) => {
    const { element } = card;
    if (!element.isConnected) page.notes.insertBefore(element, page.notes.children[index] ?? null);
    const room = ((tops[index + 1] ?? Infinity) - tops[index]) / line;
    const fitting = Object.keys(LINES).find((size) => LINES[size] <= room) ?? "tight";
    // Showing from under the current card, another's buttons would look like its own.
    const size = tops[index] < coveredTo ? "tight" : fitting;
    if (element.dataset.size !== size) element.dataset.size = size;
    element.style.setProperty("--top", `${tops[index]}px`);
    fill(card, card === currentCard, blinded);
    if (card === currentCard) coveredTo = tops[index] + element.offsetHeight - 1;
  });
  if (litMark !== current.mark?.element) {
    litMark?.classList.remove("current");
    litMark = current.mark?.element;
    litMark?.classList.add("current");
  }
  makeRoomFor(currentCard);
  if (hadFocus && !page.notes.contains(document.activeElement)) {
    const buttons = [...currentCard?.element.querySelectorAll(".verdict button") ?? []];
    buttons.find((button) => button.checkVisibility())?.focus({ preventScroll: true });
  }
}

// A card for each mark. A paragraph with none gets one of its own when there is something to say.
function subjectsIn(block, isCurrent) {
  if (block.marks.length) return block.marks;
  const usual = block.state === "pending" || block.state === "checked";
  const hasProse = block.review ? block.review.key : block.text.trim();
  return !usual || (isCurrent && hasProse) ? [undefined] : [];
}

function newCard(mark) {
  const template = mark ? page[`note-${mark.category ?? "general"}`] : page["note-paragraph"];
  return template.content.firstElementChild.cloneNode(true);
}

// Level with the phrase, or one line below the card before.
function topsOf(shown, line) {
  const origin = page.notes.getBoundingClientRect().top;
  let least = -Infinity;
  return shown.map(({ block, mark }) => {
    const subject = mark?.element ?? block.lines;
    const top = Math.max(subject.getBoundingClientRect().top - origin, least);
    least = top + line;
    return top;
  });
}

function fill({ element, block, mark }, isCurrent, blinded) {
  const part = (name) => element.querySelector(`.${name}`);
  if (element.dataset.state !== block.state) element.dataset.state = block.state;
  element.classList.toggle("current", isCurrent);
  element.classList.toggle("long", blinded && block.text.length > LONG_PARAGRAPH);
  if (mark) {
    say(part("phrase"), mark.element.textContent);
    say(part("score"), block.review?.score.toFixed(2) ?? "");
  } else {
    say(part("heading"), HEADINGS[block.state]);
    say(part("refusal"), block.review?.refusal ?? "");
  }
  // Tab goes from the draft straight to the card at the caret.
  for (const button of element.querySelectorAll("button")) {
    if (button.tabIndex !== (isCurrent ? 0 : -1)) button.tabIndex = isCurrent ? 0 : -1;
  }
}

// A narrow window has no margin. The current card lies below the draft, which gives up that room.
function makeRoomFor(card) {
  const docked = card && getComputedStyle(card.element).position === "fixed";
  const height = `${docked ? card.element.offsetHeight : 0}px`;
  if (page.dock.style.height === height) return;
  const bottom = () => page.scroller.getBoundingClientRect().bottom;
  const phrase = card?.mark?.element.getBoundingClientRect();
  const wasInView = phrase?.top < bottom();
  page.dock.style.height = height;
  if (wasInView && phrase.bottom > bottom()) page.scroller.scrollBy(0, phrase.bottom - bottom() + 4);
}
