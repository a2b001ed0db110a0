// A flying camera: keys move it, and the mouse turns it.

import { MathUtils, Vector3 } from "three";
import { recall, remember } from "./address.js";

/** @import { Stage } from "./stage.js" */

/**
 * Right, up and back, by each key's place on the keyboard.
 * @type {Record<string, [number, number, number]>}
 */
const MOVES = {
  KeyW: [0, 0, -1],
  KeyS: [0, 0, 1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyE: [0, 1, 0],
  KeyQ: [0, -1, 0],
  ArrowUp: [0, 0, -1],
  ArrowDown: [0, 0, 1],
  ArrowLeft: [-1, 0, 0],
  ArrowRight: [1, 0, 0],
  PageUp: [0, 1, 0],
  PageDown: [0, -1, 0],
};
const UP = new Vector3(0, 1, 0);
const RADIANS_PER_PIXEL = 0.004;
const SHIFT_FACTOR = 4;

export class Flight {
  metersPerSecond = 16;
  #stage;
  /** @type {Set<string>} */
  #held = new Set();
  #isFast = false;
  #rememberTimer = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    const { camera, canvas } = stage;
    camera.rotation.order = "YXZ";
    addEventListener("keydown", (event) => {
      this.#isFast = event.shiftKey;
      if (!(event.code in MOVES) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#held.add(event.code);
      stage.invalidate();
    });
    addEventListener("keyup", (event) => {
      this.#isFast = event.shiftKey;
      this.#held.delete(event.code);
    });
    addEventListener("hashchange", () => this.restore());
    addEventListener("blur", () => this.#held.clear());
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = ({ pointerId }) => canvas.setPointerCapture(pointerId);
    canvas.onpointermove = ({ pointerId, movementX, movementY }) => {
      if (!canvas.hasPointerCapture(pointerId)) return;
      const pitch = camera.rotation.x - movementY * RADIANS_PER_PIXEL;
      camera.rotation.x = MathUtils.clamp(pitch, -Math.PI / 2, Math.PI / 2);
      camera.rotation.y -= movementX * RADIANS_PER_PIXEL;
      this.#moved();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      camera.translateZ((MathUtils.clamp(event.deltaY, -120, 120) * this.metersPerSecond) / 400);
      this.#moved();
    };
  }

  /** Goes to the place in the page's address, and says whether there was one. */
  restore() {
    const numbers = (recall("camera") ?? "").split(",").map(Number);
    if (numbers.length !== 5 || !numbers.every(Number.isFinite)) return false;
    this.place(new Vector3().fromArray(numbers), numbers[3], numbers[4]);
    return true;
  }

  /** @param {Vector3} position @param {number} yawDegrees @param {number} pitchDegrees */
  place(position, yawDegrees, pitchDegrees) {
    const { camera } = this.#stage;
    camera.position.copy(position);
    camera.rotation.set(MathUtils.degToRad(pitchDegrees), MathUtils.degToRad(yawDegrees), 0);
    this.#moved();
  }

  /** @param {number} seconds @returns {boolean} Whether it is still flying. */
  advance(seconds) {
    if (this.#held.size === 0) return false;
    const { camera } = this.#stage;
    const step = new Vector3();
    for (const code of this.#held) step.add(new Vector3(...MOVES[code]));
    // Level flight, so that looking down at the plants does not dive into them.
    step.applyAxisAngle(UP, camera.rotation.y).normalize();
    const speed = this.metersPerSecond * (this.#isFast ? SHIFT_FACTOR : 1);
    camera.position.addScaledVector(step, speed * seconds);
    this.#moved();
    return true;
  }

  #moved() {
    this.#stage.invalidate();
    // Browsers limit how often the address may change.
    clearTimeout(this.#rememberTimer);
    this.#rememberTimer = setTimeout(() => {
      const { position, rotation } = this.#stage.camera;
      const numbers = [...position, ...[rotation.y, rotation.x].map(MathUtils.radToDeg)];
      remember("camera", numbers.map((number) => number.toFixed(1)).join(","));
    }, 300);
  }
}
