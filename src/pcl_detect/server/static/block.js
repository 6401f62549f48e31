// One paragraph with the blank lines after it, and its unseen copy behind the text box.
// The draft only ever enters the page as text nodes, never as markup.
import { FINE, PATRONIZING } from "./verdicts.js";

const JUDGED = { [FINE]: "fine", [PATRONIZING]: "patronizing" };

export class Block {
  element = document.createElement("div");
  // The copy of the paragraph's own lines, which carries the bar that shows `state`.
  lines = document.createElement("p");
  // Where the paragraph lies in `text`, and its words. Null until the server has split the draft.
  lead = 0;
  paragraph = null;
  review;
  // "pending", "refused", "checked", "fine" or "patronizing".
  state;
  // Each has a category, an element, and a start and an end in `text`.
  marks = [];
  #marksShown = null;

  // `text` is whole lines. `marks` count from the draft's start, and stay until a review comes.
  constructor(start, text, marks) {
    this.start = start;
    // A copy, as a slice would keep the whole draft of that moment in memory.
    this.text = structuredClone(text);
    this.lines.className = this.state = text.trim() || marks.length ? "pending" : "checked";
    this.#mark(marks, -start);
  }

  get end() {
    return this.start + this.text.length;
  }

  get unchecked() {
    return this.state === "pending" || this.state === "refused";
  }

  show(review, flagged, label) {
    this.review = review;
    const state = !review ? "pending" : review.refusal ? "refused" : JUDGED[label] ?? "checked";
    if (state !== this.state) this.lines.className = this.state = state;
    const wanted = flagged && label !== FINE ? review : undefined;
    if (!review || wanted === this.#marksShown) return;
    this.#marksShown = wanted;
    if (wanted || this.marks.length) this.#mark(structuredClone(wanted?.marks ?? []), this.lead);
  }

  #mark(marks, shift) {
    const { text } = this;
    const lastLineEnd = text.indexOf("\n", text.trimEnd().length);
    const pieces = [];
    let done = 0;
    for (const mark of marks) {
      mark.start = Math.max(done, Math.min(mark.start + shift, lastLineEnd));
      mark.end = Math.max(mark.start, Math.min(mark.end + shift, lastLineEnd));
      mark.element = document.createElement("mark");
      mark.element.textContent = text.slice(mark.start, mark.end);
      pieces.push(text.slice(done, mark.start), mark.element);
      done = mark.end;
    }
    this.marks = marks;
    this.lines.replaceChildren(...pieces, text.slice(done, lastLineEnd + 1));
    this.element.replaceChildren(this.lines, text.slice(lastLineEnd + 1));
  }
}
