// The page's elements by id, and writing text into them.

export const page = Object.fromEntries(
  [...document.querySelectorAll("[id]")].map((element) => [element.id, element]));

// Only a change, as a screen reader speaks whatever is written to some of them.
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// A listener for something that the editor does. Its outcome shows until the next thing is done.
export function action(work) {
  return async (...given) => {
    say(page.message, "");
    try {
      say(page.message, (await work(...given)) ?? "");
    } catch (error) {
      say(page.message, error.message);
    }
  };
}
