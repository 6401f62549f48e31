// The review page. The draft only ever enters the page as text nodes, never as markup.
import { Reviews, paragraphsOf, post } from "./reviews.js";

const TYPING_PAUSE_MS = 400;
const RETRY_MS = 2000;

const [draft, backdrop, notes, hint, status, problem, file, sensitivity, thresholdLabel] =
  ["draft", "marks", "notes", "hint", "status", "problem", "file", "sensitivity", "threshold"]
    .map((id) => document.getElementById(id));
const thresholds = JSON.parse(sensitivity.dataset.thresholds);
const reviews = new Reviews(thresholds.at(-1));
const problems = { file: "", server: "" };
let shown = [];
let timer;
let fetching = false;

function findingsIn(paragraphs) {
  const threshold = thresholds[sensitivity.value];
  return paragraphs.flatMap(({ text, start }) => {
    const review = reviews.of(text);
    const flagged = threshold === null ? review?.flagged : review?.score >= threshold;
    return !flagged ? [] : review.marks.map((mark) => ({
      start: start + mark.start,
      end: start + mark.end,
      phrase: text.slice(mark.start, mark.end),
      category: mark.category ?? "general",
      score: review.score,
    }));
  });
}

function render() {
  const paragraphs = paragraphsOf(draft.value);
  const focused = shown.find(({ note }) => note.contains(document.activeElement));
  shown = findingsIn(paragraphs);
  const copy = document.createDocumentFragment();
  let done = 0;
  for (const finding of shown) {
    finding.mark = Object.assign(document.createElement("mark"), { textContent: finding.phrase });
    finding.note = noteFor(finding);
    copy.append(draft.value.slice(done, finding.start), finding.mark);
    done = finding.end;
  }
  // The last line takes up room only if it ends.
  copy.append(`${draft.value.slice(done)}\n`);
  backdrop.replaceChildren(copy);
  draft.scrollTop = 0;
  notes.replaceChildren(...shown.map(({ note }) => note));
  shown.find(({ start }) => start === focused?.start)?.note.querySelector("button").focus();
  report(paragraphs);
  followCaret();
}

function noteFor(finding) {
  const template = document.getElementById(`note-${finding.category}`);
  const note = template.content.firstElementChild.cloneNode(true);
  note.querySelector(".score").textContent = `paragraph scores ${finding.score.toFixed(2)}`;
  const button = note.querySelector("button");
  button.textContent = finding.phrase;
  button.addEventListener("click", () => {
    draft.focus({ preventScroll: true });
    draft.setSelectionRange(finding.start, finding.end);
    finding.mark.scrollIntoView({ block: "nearest" });
    followCaret();
  });
  return note;
}

function report(paragraphs) {
  const waiting = reviews.missing(paragraphs).length;
  const refusal = paragraphs.map(({ text }) => reviews.of(text)?.refusal).find(Boolean);
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  let summary = shown.length ? `${count(shown.length, "phrase")} to look at` : "Nothing flagged";
  if (waiting) summary = `Checking ${count(waiting, "paragraph")}\u2026`;
  say(status, draft.value.trim() ? summary : "Advice will appear here");
  const refused = refusal && `A paragraph could not be checked. Split it. (${refusal})`;
  say(problem, [problems.file, problems.server, refused].filter(Boolean).join(" "));
  const threshold = thresholds[sensitivity.value];
  say(thresholdLabel, threshold === null ? "as tuned" : `flags scores from ${threshold}`);
  sensitivity.setAttribute("aria-valuetext", thresholdLabel.textContent);
}

// Only a change, as a screen reader speaks whatever is written to these elements.
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function followCaret() {
  const caret = document.activeElement === draft ? draft.selectionStart : -1;
  const current = shown.find(({ start, end }) => start <= caret && caret <= end);
  for (const finding of shown) {
    finding.mark.classList.toggle("current", finding === current);
    finding.note.classList.toggle("current", finding === current);
  }
  const words = (selector) => current.note.querySelector(selector).textContent;
  hint.textContent = current ? `${words("h3")}: ${words(".advice")}` : "";
}

function checkIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(check, milliseconds);
}

async function check() {
  if (fetching) return checkIn(TYPING_PAUSE_MS);
  const missing = reviews.missing(paragraphsOf(draft.value));
  problems.server = "";
  if (missing.length) {
    fetching = true;
    const before = draft.value;
    await reviews.fetchSome(missing).catch((error) => { problems.server = error.message; });
    fetching = false;
    if (problems.server) checkIn(RETRY_MS);
    else if (draft.value === before) checkIn(0);
  }
  render();
}

async function open(chosen) {
  const largest = Number(file.dataset.largest);
  if (chosen.size > largest) {
    throw new Error(`${chosen.name} is past the limit of ${largest.toLocaleString("en")} bytes.`);
  }
  say(status, "Reading the file\u2026");
  const path = `read?${new URLSearchParams({ name: chosen.name })}`;
  const { paragraphs, warnings } = await post(path, chosen, "application/octet-stream");
  problems.file = warnings.join(" ");
  if (paragraphs.length && (!draft.value.trim() || confirm("Replace the draft on this page?"))) {
    draft.value = paragraphs.join("\n\n");
  }
}

// So that choosing the same file again, once it is saved anew, is a change.
file.addEventListener("click", () => { file.value = ""; });
file.addEventListener("change", async () => {
  if (!file.files.length) return;
  await open(file.files[0]).catch((error) => { problems.file = error.message; });
  render();
  checkIn(0);
});
draft.addEventListener("input", () => {
  render();
  checkIn(TYPING_PAUSE_MS);
});
sensitivity.addEventListener("input", render);
for (const event of ["selectionchange", "focusin", "focusout"]) {
  document.addEventListener(event, followCaret);
}
window.addEventListener("beforeunload", (event) => {
  if (draft.value.trim()) event.preventDefault();
});
check();
