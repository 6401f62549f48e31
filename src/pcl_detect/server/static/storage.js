// The tab's own storage, which outlasts a reload and ends with the tab.
import { page } from "./elements.js";

const refused = new Set();

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

export function keep(name, value) {
  try {
    // First, so that a reload cannot bring an older value back when this one does not fit.
    sessionStorage.removeItem(name);
    sessionStorage.setItem(name, JSON.stringify(value));
    refused.delete(name);
  } catch {
    refused.add(name);
  }
  page.unkept.hidden = !refused.size;
}
