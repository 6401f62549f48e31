// The reviews of one detector, by paragraph. They are remembered here, as the server keeps none.
import { inStringOffsets, post } from "./server.js";

// A request grows while its answers come quickly, so marks appear steadily with any detector.
const BATCH = { least: 2000, most: 100_000, paragraphs: 1000, quickMs: 500 };
const NO_PROSE = { marks: [] };

export class Reviews {
  #known = new Map();
  #characters = BATCH.least;

  // `detector` is the server's answer to /health.
  constructor(detector) {
    this.detector = detector;
  }

  // A review, or { refusal } for a paragraph that the server cannot score, or undefined.
  of(text) {
    return this.#known.get(text) ?? (/\p{L}/u.test(text) ? undefined : NO_PROSE);
  }

  // Reviews the first few of `texts` that have no review yet.
  async fetchSome(texts) {
    const batch = new Set();
    let room = this.#characters;
    for (const text of texts) {
      if (this.of(text)) continue;
      if (((room -= text.length) < 0 && batch.size) || batch.size === BATCH.paragraphs) break;
      batch.add(text);
    }
    if (!batch.size) return;
    const start = performance.now();
    await this.#fetch([...batch]);
    const wanted = this.#characters * (performance.now() - start < BATCH.quickMs ? 2 : 0.5);
    // A request with room to spare says nothing about a larger one.
    if (room < 0) this.#characters = Math.max(BATCH.least, Math.min(wanted, BATCH.most));
  }

  async #fetch(texts) {
    // Marks come for every score that any sensitivity flags, so moving it needs no request.
    const asked = { texts, mark_from: this.detector.sensitivities.at(-1) };
    try {
      const { reviews, keys, digest } = await post("review", asked);
      if (digest !== this.detector.digest) return;
      texts.forEach((text, row) => {
        const inOrder = reviews[row]?.marks.sort((a, b) => a.start - b.start) ?? [];
        const marks = inStringOffsets(text, inOrder);
        this.#known.set(text, reviews[row] ? { ...reviews[row], marks, key: keys[row] } : NO_PROSE);
      });
    } catch (error) {
      if (![413, 422, 500].includes(error.status)) throw error;
      if (texts.length === 1) this.#known.set(texts[0], { refusal: error.message, marks: [] });
      else for (const text of texts) await this.#fetch([text]);
    }
  }
}
