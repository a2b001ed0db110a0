// The canvas, which is drawn only when something has changed.

import { NeutralToneMapping, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { clearNotice, setNotice } from "./notices.js";

/** A stalled frame must not throw the camera across the world. */
const LONGEST_STEP_SECONDS = 0.25;

export class Stage {
  scene = new Scene();
  camera = new PerspectiveCamera();
  /**
   * Runs before each frame, and says whether another must follow.
   * @type {(seconds: number) => boolean}
   */
  advance = () => false;
  #isRequested = false;
  /** @type {number | null} When the last frame began, if it asked for this one. */
  #previous = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    new ResizeObserver(() => this.invalidate()).observe(canvas);
    canvas.addEventListener("webglcontextlost", () =>
      setNotice("context", "The browser took away the graphics context", "Reload the page."),
    );
    canvas.addEventListener("webglcontextrestored", () => {
      clearNotice("context");
      // Lighting that was computed on the GPU went with the context.
      location.reload();
    });
  }

  invalidate() {
    if (this.#isRequested) return;
    this.#isRequested = true;
    requestAnimationFrame((now) => this.#draw(now));
  }

  /** Matches the drawing buffer and the camera to the canvas's place in the page. */
  fit() {
    const width = Math.max(this.canvas.clientWidth, 1);
    const height = Math.max(this.canvas.clientHeight, 1);
    const ratio = Math.min(devicePixelRatio, 2);
    const { width: oldWidth, height: oldHeight } = this.canvas;
    if (oldWidth !== Math.floor(width * ratio) || oldHeight !== Math.floor(height * ratio)) {
      this.renderer.setDrawingBufferSize(width, height, ratio);
    }
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
  }

  /** @param {number} now */
  #draw(now) {
    this.#isRequested = false;
    const seconds = this.#previous === null ? 1 / 60 : (now - this.#previous) / 1000;
    this.fit();
    const goesOn = this.advance(Math.min(seconds, LONGEST_STEP_SECONDS));
    this.renderer.render(this.scene, this.camera);
    this.#previous = goesOn ? now : null;
    if (goesOn) this.invalidate();
  }
}
