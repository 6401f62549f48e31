// The editor's verdicts, by the key that the server gives a paragraph with its review.
import { get, post } from "./server.js";

export const FINE = 0;
export const PATRONIZING = 1;

export class Verdicts {
  // Those in the server's file, and those that only this page holds, as the server had no file.
  #filed = new Map();
  #own = new Map();
  #file = null;
  unsaved = false;

  get all() {
    return [...new Map([...this.#filed, ...this.#own]).values()];
  }

  labelOf(key) {
    return (this.#own.get(key) ?? this.#filed.get(key))?.label;
  }

  async load(file) {
    this.#file = file;
    const held = this.#filed;
    const verdicts = file ? (await get("verdicts")).verdicts : [];
    // The answer to a verdict that was given meanwhile is the newer one.
    if (this.#filed === held) this.#hold(verdicts);
  }

  // A label of null withdraws the verdict.
  async give(key, text, label) {
    if (this.#file) this.#hold((await post("verdicts", { text, label })).verdicts);
    if (this.#file || label === null) this.#own.delete(key);
    else this.#own.set(key, { text, label });
    this.unsaved = this.#own.size > 0;
  }

  async table() {
    const verdicts = this.all.map(({ text, label }) => ({ text, label }));
    const table = await post("verdicts.csv", { verdicts });
    this.unsaved = false;
    return table;
  }

  #hold(verdicts) {
    this.#filed = new Map(verdicts.map((verdict) => [verdict.key, verdict]));
  }
}
