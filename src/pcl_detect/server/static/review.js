// The review page: it keeps the draft checked, shows the outcome, and answers the controls.
import { atCaret, cardHolding, showCards } from "./cards.js";
import { Draft } from "./draft.js";
import { action, count, page, say } from "./elements.js";
import { download, earlier, source } from "./files.js";
import { Reviews } from "./reviews.js";
import { get } from "./server.js";
import { Verdicts } from "./verdicts.js";

const TYPING_PAUSE_MS = 400;
// With nothing to check, or after a failure, the server is asked this often whether it is there.
const IDLE_MS = 2000;
const SLOW_MS = 4000;

const draft = new Draft(page.draft, page.marks);
const verdicts = new Verdicts();
let reviews = new Reviews({});
let verdictsStale = true;
let checking = false;
let quietAt = 0;
let timer;
let frame;

// Checking

function checkIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(check, Math.max(milliseconds, quietAt - performance.now()));
}

async function check() {
  if (checking) return;
  checking = true;
  const slow = setTimeout(showTrouble, SLOW_MS, "The server is slow to answer.");
  const trouble = await checkSome().catch((error) => error.message);
  clearTimeout(slow);
  checking = false;
  showTrouble(trouble);
  showReviews();
  const waiting = !draft.isSplit || draft.blocks.some(({ state }) => state === "pending");
  checkIn(waiting && !trouble ? 0 : IDLE_MS);
}

async function checkSome() {
  const detector = await get("health");
  if (JSON.stringify(detector) !== JSON.stringify(reviews.detector)) adopt(detector);
  if (!draft.isSplit) await draft.split();
  // What is in view comes first.
  const first = draft.indexBelow(0);
  const blocks = draft.blocks.slice(first).concat(draft.blocks.slice(0, first));
  await reviews.fetchSome(blocks.map(({ paragraph }) => paragraph ?? ""));
  if (verdictsStale) await verdicts.load(detector.verdicts);
  verdictsStale = false;
}

// The server has started, or started again in another way, so no earlier review counts.
function adopt(detector) {
  reviews = new Reviews(detector);
  verdictsStale = true;
  say(page.detector, detector.model);
  page.sample.hidden = detector.trained_on !== "sample";
  page.blinded.hidden = !detector.blinded_by_long_text;
  page.filed.hidden = !detector.verdicts;
  page.unfiled.hidden = Boolean(detector.verdicts);
  say(page["verdicts-file"], detector.verdicts ?? "");
  showReviews();
}

// Showing

function showTrouble(trouble) {
  say(page.problem, trouble ? `${trouble} Paragraphs with a striped bar are not checked.` : "");
}

function showReviews() {
  const threshold = reviews.detector.sensitivities?.[page.sensitivity.value] ?? null;
  for (const block of draft.blocks) {
    const review = block.paragraph === null ? undefined : reviews.of(block.paragraph);
    const flagged = threshold === null ? review?.flagged : review?.score >= threshold;
    block.show(review, flagged, verdicts.labelOf(review?.key));
  }
  say(page.threshold, threshold === null ? "(as usual)" : `(scores from ${threshold})`);
  page.sensitivity.setAttribute("aria-valuetext", page.threshold.textContent);
  page["download-verdicts"].disabled = !verdicts.all.length;
  redraw();
}

function redraw() {
  frame ??= requestAnimationFrame(() => {
    frame = undefined;
    showStatus();
    showCards(draft, Boolean(reviews.detector.blinded_by_long_text));
  });
}

function showStatus() {
  let [phrases, unchecked, fine] = [0, 0, 0];
  for (const block of draft.blocks) {
    phrases += block.marks.length;
    unchecked += block.unchecked;
    fine += block.state === "fine";
  }
  const unread = source.unread.filter(({ prose }) => prose).length;
  const parts = [
    phrases ? `${count(phrases, "phrase")} to look at` : !unchecked && "Nothing flagged",
    unchecked && `${count(unchecked, "paragraph")} not checked`,
    unread && `${count(unread, "part")} of the file not read`,
    fine && `${fine} judged fine`,
  ];
  say(page.status, /\S/.test(page.draft.value) ? parts.filter(Boolean).join(", ") : "No draft yet");
  for (const button of [page.previous, page.next]) button.toggleAttribute("disabled", !phrases);
}

// Controls

function edited() {
  say(page.message, "");
  quietAt = performance.now() + TYPING_PAUSE_MS;
  checkIn(0);
  redraw();
}

function goToPhrase(forwards) {
  const caret = page.draft.selectionStart;
  const all = draft.blocks.flatMap((block) => block.marks.map((mark) => ({ block, mark })));
  const found = forwards
    ? all.find(({ block, mark }) => block.start + mark.start > caret) ?? all[0]
    : all.findLast(({ block, mark }) => block.start + Math.max(mark.end, mark.start + 1) <= caret)
      ?? all.at(-1);
  if (!found) return;
  const { block, mark } = found;
  page.draft.setSelectionRange(block.start + mark.start, block.start + mark.start);
  mark.element.scrollIntoView({ block: "start" });
  const { content } = page[`note-${mark.category ?? "general"}`];
  const advice = content.querySelector(".advice").textContent;
  say(page.spoken, `${mark.element.textContent}. ${advice}`);
  redraw();
}

async function pressCard({ target }) {
  const card = cardHolding(target);
  if (!card) return;
  const { block, mark } = card;
  const start = block.start + (mark?.start ?? block.lead);
  const current = atCaret(draft);
  if (target.matches(".phrase")) {
    page.draft.setSelectionRange(start, block.start + mark.end);
    page.draft.focus({ preventScroll: true });
  } else if (current.block !== block || current.mark !== mark) {
    page.draft.setSelectionRange(start, start);
  }
  if (target.matches(".verdict button") && block.review) {
    await verdicts.give(block.review.key, block.paragraph, JSON.parse(target.value))
      .catch((error) => { throw new Error(`The verdict was not saved. ${error.message}`); });
  }
  showReviews();
}

page.draft.addEventListener("input", () => {
  draft.follow();
  edited();
});
page.draft.addEventListener("replaced", () => {
  draft.startAnew();
  edited();
});
page.notes.addEventListener("click", action(pressCard));
page.sensitivity.addEventListener("input", showReviews);
page.previous.addEventListener("click", () => goToPhrase(false));
page.next.addEventListener("click", () => goToPhrase(true));
page["download-verdicts"].addEventListener("click", action(async () => {
  download("verdicts.csv", await verdicts.table());
}));
page.scroller.addEventListener("scroll", redraw);
new ResizeObserver(redraw).observe(page.scroller);
document.addEventListener("selectionchange", redraw);
document.addEventListener("keydown", (event) => {
  if (event.key !== "F8") return;
  event.preventDefault();
  goToPhrase(!event.shiftKey);
});
// Another program may have added to the file of verdicts meanwhile.
window.addEventListener("focus", () => { verdictsStale = true; });
window.addEventListener("beforeunload", (event) => {
  if (page.draft.value.trim() || earlier.length || verdicts.unsaved) event.preventDefault();
});
check();
