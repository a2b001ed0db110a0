// Messages over the view.

import { byId, element, fill } from "./dom.js";

/** @type {Map<string, HTMLElement>} */
const notices = new Map();

/**
 * Shows an error until its topic is cleared.
 * @param {string} topic
 * @param {string} title
 * @param {string} details
 */
export function setNotice(topic, title, details) {
  const notice = notices.get(topic) ?? element("div", { className: "notice" });
  // A repeated error must not undo the selection of someone who is copying it.
  if (notice.textContent === title + details) return;
  notices.set(topic, notice);
  fill(notice, element("strong", {}, title), element("pre", {}, details));
  byId("notices").append(notice);
}

/** @param {string} topic */
export function clearNotice(topic) {
  notices.get(topic)?.remove();
  notices.delete(topic);
}

/** @param {string} text What to say in the middle of the view, or nothing. */
export function setStatus(text) {
  byId("status").textContent = text;
}

/** @param {unknown} error */
export function describe(error) {
  return error instanceof Error ? error.message : String(error);
}
