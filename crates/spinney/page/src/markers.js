// Named axes that follow objects of the model: its sockets, and the selected entity.

import { AxesHelper, Group, Vector3 } from "three";
import { byId, element, span } from "./dom.js";
import { dispose } from "./objects.js";

/** @import { Object3D } from "three" */
/** @import { Stage } from "./stage.js" */

/** The length of the axes, as a share of their distance from the camera. */
const SIZE = 0.025;

export class Markers {
  #stage;
  #group = new Group();
  #labels;
  /** @type {{ anchor: Object3D, axes: AxesHelper, label: HTMLElement }[]} */
  #markers = [];

  /** @param {Stage} stage @param {string} className */
  constructor(stage, className) {
    this.#stage = stage;
    this.#labels = element("div", { className: `markers ${className}` });
    byId("canvas").after(this.#labels);
    stage.scene.add(this.#group);
  }

  /** @param {{ name: string, anchor: Object3D }[]} places */
  set(places) {
    for (const { axes } of this.#markers) dispose(axes);
    this.#labels.replaceChildren();
    this.#markers = places.map(({ name, anchor }) => {
      const [axes, label] = [new AxesHelper(), span("marker", name)];
      Object.assign(axes.material, { depthTest: false, transparent: true });
      axes.renderOrder = 1;
      this.#group.add(axes);
      this.#labels.append(label);
      return { anchor, axes, label };
    });
    this.#stage.invalidate();
  }

  follow() {
    const { camera } = this.#stage;
    camera.updateMatrixWorld();
    for (const { anchor, axes, label } of this.#markers) {
      anchor.getWorldPosition(axes.position);
      anchor.getWorldQuaternion(axes.quaternion);
      axes.scale.setScalar(SIZE * axes.position.distanceTo(camera.position));
      const { x, y, z } = new Vector3().copy(axes.position).project(camera);
      label.hidden = Math.abs(z) > 1;
      label.style.left = `${50 + 50 * x}%`;
      label.style.top = `${50 - 50 * y}%`;
    }
  }
}
