// Plays a model's clips.

import { AnimationMixer } from "three";
import { element, fill, span } from "./dom.js";

/** @import { AnimationAction, AnimationClip } from "three" */
/** @import { Asset } from "./asset.js" */

const LONG_NAME = 24;

export class Playback {
  #menu = element("select", { ariaLabel: "Clip" });
  #button = element("button", { className: "play" }, "Play");
  #slider = element("input", { type: "range", min: "0", step: "any", ariaLabel: "Time" });
  #clock = span("clock", "");
  element = element("div", { id: "playback", className: "bar", hidden: true });
  #onChange;
  /** @type {AnimationClip[]} */
  #clips = [];
  /** @type {AnimationMixer | null} */
  #mixer = null;
  /** @type {AnimationAction | null} Null in the rest pose. */
  #action = null;
  #isPlaying = false;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    fill(this.element, this.#menu, this.#button, this.#slider, this.#clock);
    this.#menu.onchange = () => this.#choose(this.#menu.selectedIndex - 1, true);
    this.#button.onclick = () =>
      this.#action ? this.#setPlaying(!this.#isPlaying) : this.#choose(0, true);
    this.#slider.oninput = () => {
      if (this.#action) this.#action.time = this.#slider.valueAsNumber;
      this.#setPlaying(false);
    };
  }

  /** @param {Asset | null} asset @param {boolean} isReload Whether to go on with the same clip. */
  setAsset(asset, isReload) {
    const previous = isReload ? this.#action : null;
    const time = previous?.time ?? 0;
    this.#clips = asset?.clips ?? [];
    this.#mixer = asset && new AnimationMixer(asset.root);
    this.element.hidden = this.#clips.length === 0;
    const names = this.#clips.map(({ name }) => name);
    const options = shortened(names).map((label, at) =>
      element("option", { title: names[at] }, label),
    );
    fill(this.#menu, element("option", {}, "Rest pose"), options);
    const index = this.#clips.findIndex(({ name }) => name === previous?.getClip().name);
    this.#choose(index, this.#isPlaying);
    if (this.#action) this.#action.time = Math.min(time, this.#action.getClip().duration);
  }

  /** @param {number} seconds @returns {boolean} Whether it is still playing. */
  advance(seconds) {
    this.#mixer?.update(this.#isPlaying ? seconds : 0);
    const time = this.#action?.time ?? 0;
    this.#slider.valueAsNumber = time;
    this.#clock.textContent = `${time.toFixed(2)} s`;
    return this.#isPlaying;
  }

  /** @param {number} index Of a clip, or -1 for the rest pose. @param {boolean} play */
  #choose(index, play) {
    const clip = index < 0 ? null : this.#clips[index];
    this.#mixer?.stopAllAction();
    this.#action = (clip && this.#mixer?.clipAction(clip).play()) ?? null;
    this.#menu.selectedIndex = index + 1;
    this.#menu.title = clip?.name ?? "";
    this.#slider.max = String(clip?.duration ?? 1);
    this.#slider.disabled = !clip;
    this.#setPlaying(play);
  }

  /** @param {boolean} play */
  #setPlaying(play) {
    // A clip of one key is a pose, and looping over no time would divide by zero.
    this.#isPlaying = play && (this.#action?.getClip().duration ?? 0) > 0;
    this.#button.textContent = this.#isPlaying ? "Pause" : "Play";
    this.#onChange();
  }
}

/**
 * Drops the words that long names all start with, as in `Armature|Armature|Run`, since a menu
 * cuts off the end.
 * @param {string[]} names
 */
function shortened(names) {
  if (names.length < 2 || names.every((name) => name.length <= LONG_NAME)) return names;
  let shared = 0;
  for (const word of names[0].split(/(?<=[|:_ .-])/)) {
    if (!names.every((it) => it.startsWith(word, shared) && it.length > shared + word.length)) break;
    shared += word.length;
  }
  return shared === 0 ? names : names.map((name) => `…${name.slice(shared)}`);
}
