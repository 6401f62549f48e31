// Getting a draft in and out: opening, bringing back, copying and downloading.
import { action, count, page, say } from "./elements.js";
import { upload } from "./server.js";

const TYPED = { name: "draft", warnings: [], unread: [] };

// The file that the draft came from, and what its reader left out.
export let source = TYPED;
// The drafts that were replaced, latest last. Each has its `text` and `source`.
export const earlier = [];

function setAside() {
  const text = page.draft.value;
  if (text.trim() && text !== earlier.at(-1)?.text) earlier.push({ text, source });
  showSource(TYPED);
}

export function download(name, content) {
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(content), download: name }).click();
  URL.revokeObjectURL(link.href);
}

function showSource(shown) {
  source = shown;
  page.back.hidden = !earlier.length;
  say(page.warnings, source.warnings.join("\n"));
  const leftOut = source.unread.filter(({ prose }) => !prose);
  const places = Map.groupBy(leftOut, ({ reason }) => reason);
  const lines = [...places].map(
    ([reason, parts]) => `${reason}: ${parts.map(({ place }) => place).join(", ")}`);
  page["left-out"].hidden = !leftOut.length;
  say(page["left-out-count"], `${count(leftOut.length, "part")} of the file left out on purpose`);
  say(page["left-out-parts"], lines.join("\n"));
}

function replaceDraft({ text, source: itsSource }) {
  page.draft.value = text;
  page.draft.setSelectionRange(0, 0);
  showSource(itsSource);
  page.draft.dispatchEvent(new Event("replaced"));
}

async function open(file) {
  const largest = Number(page.file.dataset.largest);
  if (file.size > largest) {
    return `${file.name} is past the limit of ${largest.toLocaleString("en")} bytes.`;
  }
  say(page.message, `Reading ${file.name}\u2026`);
  const path = `read?${new URLSearchParams({ name: file.name })}`;
  const { text, warnings, unread } = await upload(path, file);
  if (!text.trim()) return warnings.join(" ");
  setAside();
  replaceDraft({ text, source: { name: file.name.replace(/\.[^.]*$/, ""), warnings, unread } });
}

// Typing or pasting over the whole draft replaces it too.
page.draft.addEventListener("beforeinput", ({ inputType }) => {
  const { selectionStart, selectionEnd, value } = page.draft;
  const whole = selectionStart === 0 && selectionEnd === value.length;
  if (whole && !inputType.startsWith("history")) setAside();
});

page.open.addEventListener("click", () => page.file.click());
page.file.addEventListener("change", action(() => {
  const [file] = page.file.files;
  // So that choosing the same file again, once it is saved anew, is a change.
  page.file.value = "";
  return file && open(file);
}));

// The present draft goes to the far end of the row, so pressing again goes round them all.
page.back.addEventListener("click", action(() => {
  const wanted = earlier.pop();
  if (page.draft.value.trim()) earlier.unshift({ text: page.draft.value, source });
  replaceDraft(wanted);
}));

page.copy.addEventListener("click", action(async () => {
  // Browsers offer the clipboard only to https and to this computer's own pages.
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(page.draft.value);
  } else {
    page.draft.select();
    document.execCommand("copy");
  }
  return "The draft is copied.";
}));

page.download.addEventListener("click", action(() => {
  download(`${source.name}-reviewed.txt`, new Blob([page.draft.value], { type: "text/plain" }));
}));
