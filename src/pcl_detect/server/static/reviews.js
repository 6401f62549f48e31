// A draft's paragraphs and their reviews. They are remembered here, as the server keeps nothing.

// One request holds no more than this, so that a long draft's marks appear as they are found.
const BATCH = { paragraphs: 64, characters: 6000 };
// A line that starts in lower case carries on the one above, as in text pasted from an email.
const PARAGRAPH_END = /\n(?![ \t]*\p{Ll})|(?<=\n)\n/u;

export function paragraphsOf(draft) {
  let start = 0;
  return draft.split(PARAGRAPH_END).map((text) => {
    const paragraph = { text, start };
    start += text.length + 1;
    return paragraph;
  });
}

export async function post(path, body, type) {
  const answer = await fetch(path, { method: "POST", body, headers: { "Content-Type": type } })
    .catch(() => { throw new Error("The server does not answer. Is pcl serve still running?"); });
  const content = await answer.json().catch(() => ({ detail: answer.statusText }));
  if (!answer.ok) throw Object.assign(new Error(content.detail), { status: answer.status });
  return content;
}

export class Reviews {
  #known = new Map();
  #markFrom;

  // Marks come for every score from `markFrom` up, so a change of sensitivity needs no request.
  constructor(markFrom) {
    this.#markFrom = markFrom;
  }

  // A review, or { refusal } for a paragraph that the server will not take, or undefined.
  of(text) {
    return this.#known.get(text);
  }

  missing(paragraphs) {
    const texts = paragraphs.map(({ text }) => text);
    return [...new Set(texts.filter((text) => /\p{L}/u.test(text) && !this.#known.has(text)))];
  }

  // Reviews the first few of `texts`.
  async fetchSome(texts) {
    let size = 0;
    const batch = texts.slice(0, BATCH.paragraphs)
      .filter((text, index) => (size += text.length) <= BATCH.characters || index === 0);
    // Half of an emoji is no character, and the server refuses it.
    const whole = batch.map((text) => text.replace(/\p{Surrogate}/gu, "\ufffd"));
    try {
      const body = JSON.stringify({ texts: whole, mark_from: this.#markFrom });
      const { reviews } = await post("review", body, "application/json");
      batch.forEach((text, index) => this.#known.set(text, inStringOffsets(text, reviews[index])));
    } catch (error) {
      if (batch.length > 1 || ![413, 422].includes(error.status)) throw error;
      this.#known.set(batch[0], { refusal: error.message, marks: [] });
    }
  }
}

// The server counts an emoji as one character, and JavaScript as two.
function inStringOffsets(text, review) {
  const characters = Array.from(text);
  const offset = (count) => characters.slice(0, count).join("").length;
  const marks = (review?.marks ?? []).map(
    (mark) => ({ ...mark, start: offset(mark.start), end: offset(mark.end) }));
  return { ...review, marks: marks.sort((a, b) => a.start - b.start) };
}
