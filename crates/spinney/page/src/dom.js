// Builds elements. A string always becomes a text node, so no name or value is ever read as markup.

/** @typedef {Node | string | null | false | undefined} Child */

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">>} properties
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const created = document.createElement(tag);
  Object.assign(created, properties);
  return fill(created, ...children);
}

/**
 * Replaces an element's children.
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

/** @param {string} className @param {string} text */
export function span(className, text) {
  return element("span", { className }, text);
}

/** A name that wraps between its words. @param {string} name */
export function nameSpan(name) {
  const words = name.split(/(?<=[_|:/])|(?=\.)|(?<=\p{Ll})(?=\p{Lu})/u);
  const parts = words.flatMap((word) => [element("wbr"), word]);
  return element("span", { className: "name" }, parts.slice(1));
}

/** @param {string} title @param {(Child | Child[])[]} children */
export function section(title, ...children) {
  return element("section", {}, element("h2", {}, title), ...children);
}

/**
 * A table of names and values.
 * @param {[name: string, value: Child, id?: string][]} rows
 */
export function facts(rows) {
  const cells = rows.flatMap(([name, value, id]) => [
    element("dt", {}, name),
    element("dd", id ? { id } : {}, value),
  ]);
  return element("dl", {}, cells);
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} onChange */
export function toggle(label, checked, onChange) {
  const input = element("input", { type: "checkbox", checked });
  input.onchange = () => onChange(input.checked);
  return element("label", { className: "toggle" }, input, label);
}

/** @param {number} value */
export function count(value) {
  return value.toLocaleString("en-US");
}

/** @param {number} value @param {string} noun */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** In the units of a build's summary. @param {number} bytes */
export function byteSize(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 3);
  if (power === 0) return `${bytes} B`;
  return `${(bytes / 1024 ** power).toFixed(1)} ${["KiB", "MiB", "GiB"][power - 1]}`;
}

/** @param {string} path @returns {[folder: string, name: string]} */
export function splitPath(path) {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}
