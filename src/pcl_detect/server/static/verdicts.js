// The editor's verdicts, by the key that the server gives a paragraph with its review.
import { get, post } from "./server.js";
import { keep, recall } from "./storage.js";

export const FINE = 0;
export const PATRONIZING = 1;

export class Verdicts {
  // The labels in the server's file, of the paragraphs that were looked up. Null stands for none.
  #filed = new Map();
  #stale = new Set();
  // Verdicts that are in no file. Each has the label that the editor had `seen` on file.
  #own = new Map(recall("verdicts"));
  // Keys of the verdicts that were not saved, as a colleague had given another.
  #forestalled = new Set();
  #downloaded = true;
  file = null;

  get unsaved() {
    return this.#own.size;
  }

  get atRisk() {
    return this.unsaved > 0 && (Boolean(this.file) || !this.#downloaded);
  }

  // Call when the server has started.
  use(file) {
    this.file = file;
    this.#filed.clear();
    this.#downloaded = false;
  }

  // Call when others may have changed the file.
  doubt() {
    this.#stale = new Set(this.#filed.keys());
  }

  labelOf(key) {
    return this.#own.has(key) ? this.#own.get(key).label : this.#filed.get(key) ?? null;
  }

  // "unsaved", "forestalled" or "saved", or undefined if there is nothing to say.
  standingOf(key) {
    if (this.#own.has(key)) return this.file ? "unsaved" : undefined;
    if (this.#forestalled.has(key)) return "forestalled";
    return this.labelOf(key) === null ? undefined : "saved";
  }

  // A label of null withdraws the verdict.
  give(key, text, label) {
    const seen = this.#own.has(key) ? this.#own.get(key).seen : this.labelOf(key);
    if (label === null && !this.file) this.#own.delete(key);
    else this.#own.set(key, { text, label, seen });
    this.#forestalled.delete(key);
    this.#downloaded = false;
    keep("verdicts", [...this.#own]);
  }

  // Brings the page and the server's file into step. `texts` are the draft's paragraphs, by key.
  // Calls must not overlap. Each verdict that a colleague forestalled goes to `onForestalled`.
  async exchange(texts, onForestalled) {
    if (!this.file) return;
    let failure;
    for (const [key, given] of [...this.#own]) {
      // One that the file cannot hold must not keep the others out.
      await this.#save(key, given, onForestalled).catch((error) => { failure = error; });
    }
    await this.#lookUp(texts);
    if (failure) throw failure;
  }

  async #lookUp(texts) {
    const keys = [...texts.keys()].filter((key) => !this.#filed.has(key) || this.#stale.has(key));
    if (!keys.length) return;
    const { labels } = await post("verdicts/find", { texts: keys.map((key) => texts.get(key)) });
    keys.forEach((key, row) => {
      this.#filed.set(key, labels[row]);
      this.#stale.delete(key);
    });
  }

  async #save(key, given, onForestalled) {
    const answer = await post("verdicts", given).catch((error) => {
      if (error.status !== 409) throw error;
      return error.content;
    });
    const label = answer.verdicts[0]?.label ?? null;
    const saved = label === given.label;
    this.#filed.set(key, label);
    if (!saved) this.#forestalled.add(key);
    // The editor may have changed their mind while the answer was on its way.
    const latest = this.#own.get(key) ?? given;
    if (saved && latest !== given) latest.seen = label;
    else this.#own.delete(key);
    keep("verdicts", [...this.#own]);
    if (!saved) onForestalled(given.text);
  }

  async table() {
    const filed = this.file ? (await get("verdicts")).verdicts : [];
    const all = new Map([...filed.map((verdict) => [verdict.key, verdict]), ...this.#own]);
    const standing = [...all.values()].filter(({ label }) => label !== null);
    const verdicts = standing.map(({ text, label }) => ({ text, label }));
    const table = await post("verdicts.csv", { verdicts });
    this.#downloaded = true;
    return table;
  }
}
