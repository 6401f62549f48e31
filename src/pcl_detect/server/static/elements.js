// The page's elements by id, and writing into them.
//
// Chromium ends the text box's current step of undo whenever any node leaves the page. So that
// Ctrl+Z undoes a phrase and not a letter, the scripts use `say` and `discard`, which remove none.

export const page = Object.fromEntries(
  [...document.querySelectorAll("[id]")].map((element) => [element.id, element]));

// Only a change, as a screen reader speaks whatever is written to some elements.
export function say(element, text) {
  if (!element.firstChild) element.append(text);
  else if (element.firstChild.data !== text) element.firstChild.data = text;
}

const discarded = [];
let typing = false;

// While the editor types, the element is only hidden.
export function discard(element) {
  if (!typing) return element.remove();
  element.hidden = true;
  discarded.push(element);
}

// These end a step of undo in any text box.
function stopTyping() {
  typing = false;
  for (const element of discarded.splice(0)) element.remove();
}

page.draft.addEventListener("beforeinput", () => { typing = true; });
page.draft.addEventListener("blur", stopTyping);
page.draft.addEventListener("pointerdown", stopTyping);
page.draft.addEventListener("keydown", ({ key }) => /^(Arrow|Page)/.test(key) && stopTyping());

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// A listener for something that the editor does. Its outcome shows until the next thing is done.
export function action(work) {
  return async (...given) => {
    say(page.message, "");
    try {
      const outcome = await work(...given);
      if (outcome) say(page.message, outcome);
    } catch (error) {
      say(page.message, error.message);
    }
  };
}
