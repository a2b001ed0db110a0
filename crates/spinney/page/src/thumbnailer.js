// Draws small pictures of models, on a canvas of its own.

import { NeutralToneMapping, PerspectiveCamera, Scene, Sphere, WebGLRenderer } from "three";
import { loadAsset } from "./asset.js";
import { dispose, visibleBounds } from "./objects.js";
import { aimAt, FOV_DEGREES, keyLight, lightWithRoom } from "./studio.js";

/** @import { Object3D } from "three" */
/** @import { Model } from "../types/protocol.js" */

const SIDE_PIXELS = 160;

export class Thumbnailer {
  #renderer = new WebGLRenderer({ antialias: true, alpha: true });
  #scene = new Scene().add(keyLight());
  #camera = new PerspectiveCamera(FOV_DEGREES);
  /** @type {Object3D | null} */
  #last = null;

  constructor() {
    this.#renderer.setDrawingBufferSize(SIDE_PIXELS, SIDE_PIXELS, Math.min(devicePixelRatio, 2));
    this.#renderer.toneMapping = NeutralToneMapping;
    lightWithRoom(this.#scene, this.#renderer);
  }

  /** @param {Model} model @returns {Promise<string | null>} A data URL, or null if it draws nothing. */
  async draw(model) {
    const root = (await loadAsset(model))?.root;
    if (!root) return null;
    const sphere = visibleBounds(root).getBoundingSphere(new Sphere());
    if (!(sphere.radius > 0)) {
      dispose(root);
      return null;
    }
    aimAt(this.#camera, sphere);
    Object.assign(this.#camera, { near: sphere.radius, far: 6 * sphere.radius });
    this.#camera.updateProjectionMatrix();
    this.#renderer.render(this.#scene.add(root), this.#camera);
    root.removeFromParent();
    // Three frees a shader with its last material, so each model is kept until the next is drawn.
    if (this.#last) dispose(this.#last);
    this.#last = root;
    return this.#renderer.domElement.toDataURL();
  }
}
