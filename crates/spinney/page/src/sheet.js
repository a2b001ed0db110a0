// A sheet of thumbnails. Only the tiles in sight are drawn, one at a time.

import { hashOf } from "./address.js";
import { versionOf } from "./asset.js";
import { diagnosticTag } from "./diagnostics.js";
import { count, counted, element, fill, nameSpan, span, splitPath, toggle } from "./dom.js";
import { describe } from "./notices.js";
import { Thumbnailer } from "./thumbnailer.js";

/** @import { Model } from "../types/protocol.js" */

export class Sheet {
  #summary = element("p");
  #tiles = element("div", { id: "tiles" });
  element = element("div", { id: "sheet", hidden: true });
  #isOnlyMarked = false;
  /** @type {Model[]} */
  #models = [];
  /** @type {Thumbnailer | null} */
  #thumbnailer = null;
  /** @type {Map<string, { version: string, picture: HTMLElement }>} By the model's name. */
  #drawn = new Map();
  /** @type {Map<Element, Model>} The frames that still lack their picture. */
  #blank = new Map();
  /** @type {Set<Element>} */
  #inSight = new Set();
  #isDrawing = false;
  #scrollTop = 0;
  #observer = new IntersectionObserver((entries) => this.#onSight(entries), {
    root: this.#tiles,
    rootMargin: "100px",
  });

  constructor() {
    const filter = toggle("Only with warnings", false, (isOn) => {
      this.#isOnlyMarked = isOn;
      this.#render();
    });
    fill(this.element, element("header", {}, this.#summary, filter), this.#tiles);
  }

  /** @param {Model[]} models */
  setModels(models) {
    this.#models = models;
    if (!this.element.hidden) this.#render();
  }

  /** It opens where it was left. @param {boolean} isOpen */
  setOpen(isOpen) {
    if (isOpen !== this.element.hidden) return;
    if (!isOpen) this.#scrollTop = this.#tiles.scrollTop;
    this.element.hidden = !isOpen;
    if (!isOpen) return;
    this.#render();
    this.#tiles.scrollTop = this.#scrollTop;
  }

  #render() {
    this.#observer.disconnect();
    this.#blank.clear();
    this.#inSight.clear();
    const marked = this.#models.filter(({ diagnostics }) => diagnostics.length > 0);
    const total = counted(this.#models.length, "model");
    this.#summary.textContent = `${total}, ${count(marked.length)} with warnings or errors`;
    const shown = this.#isOnlyMarked ? marked : this.#models;
    const tiles = shown.map((model) => this.#tile(model));
    fill(this.#tiles, tiles);
  }

  /** @param {Model} model */
  #tile(model) {
    const { name, diagnostics } = model;
    const drawn = this.#drawn.get(name);
    const frame = element("div", { className: "frame" }, drawn?.picture);
    if (drawn?.version !== versionOf(model)) {
      this.#blank.set(frame, model);
      this.#observer.observe(frame);
    }
    const title = [name, ...diagnostics.map(({ message }) => message)].join("\n");
    const link = { className: "tile", href: hashOf("model", name), title };
    const [folder, file] = splitPath(name);
    const caption = [nameSpan(file), span("path", folder)];
    return element("a", link, frame, caption, diagnosticTag(diagnostics));
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #onSight(entries) {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) this.#inSight.add(target);
      else this.#inSight.delete(target);
    }
    if (!this.#isDrawing) void this.#drawInSight();
  }

  async #drawInSight() {
    this.#isDrawing = true;
    // The loop sees what scrolling adds and removes meanwhile.
    for (const frame of this.#inSight) {
      const model = this.#blank.get(frame);
      if (!model) continue;
      const version = versionOf(model);
      let drawn = this.#drawn.get(model.name);
      if (drawn?.version !== version) drawn = { version, picture: await this.#picture(model) };
      this.#drawn.set(model.name, drawn);
      this.#blank.delete(frame);
      frame.replaceChildren(drawn.picture);
    }
    this.#isDrawing = false;
  }

  /** @param {Model} model */
  async #picture(model) {
    try {
      this.#thumbnailer ??= new Thumbnailer();
      const src = await this.#thumbnailer.draw(model);
      if (src) return element("img", { src, alt: "" });
      return span("none", model.model === null ? "Not built" : "Nothing to draw");
    } catch (error) {
      return element("span", { className: "none", title: describe(error) }, "Could not be shown");
    }
  }
}
