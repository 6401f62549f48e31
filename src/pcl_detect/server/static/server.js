// Requests to the server. A failure is an Error whose message is fit to show.

const GIVE_UP_MS = 120_000;

async function ask(path, options) {
  let answer, content;
  try {
    answer = await fetch(path, { ...options, signal: AbortSignal.timeout(GIVE_UP_MS) });
    const isJson = answer.headers.get("Content-Type") === "application/json";
    content = await (isJson ? answer.json() : answer.blob());
  } catch {
    throw new Error("The server does not answer.");
  }
  if (answer.ok) return content;
  // The cause of a 403 is for whoever runs the server, and a proxy's refusal gives none.
  const cause = (answer.status !== 403 && content.detail) || "The server cannot be reached.";
  throw Object.assign(new Error(cause), { status: answer.status, content });
}

export function get(path) {
  return ask(path);
}

export function post(path, content) {
  // Half of an emoji is no character, and the server refuses it.
  const body = JSON.stringify(content, (_, value) => value?.toWellFormed?.() ?? value);
  return ask(path, { method: "POST", body, headers: { "Content-Type": "application/json" } });
}

export function upload(path, file) {
  const headers = { "Content-Type": "application/octet-stream" };
  return ask(path, { method: "POST", body: file, headers });
}

// The server counts an emoji as one character, and JavaScript as two. The spans are in order.
export function inStringOffsets(text, spans) {
  let counted = 0;
  let offset = 0;
  const advanceTo = (count) => {
    for (; counted < count; counted++) offset += text.codePointAt(offset) > 0xffff ? 2 : 1;
    return offset;
  };
  return spans.map((span) => ({ ...span, start: advanceTo(span.start), end: advanceTo(span.end) }));
}
