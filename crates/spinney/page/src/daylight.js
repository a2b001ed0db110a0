// The sky, the haze and the sun, which travel with the camera.

import * as THREE from "three";

/** @import { Stage } from "./stage.js" */

const HORIZON = new THREE.Color(0xd3e2ea);
const ZENITH = new THREE.Color(0x4a8bd4);
const TOWARD_SUN = new THREE.Vector3(-0.62, 0.66, 0.42).normalize();
const SHADOW_TEXELS = 2048;

export class Daylight {
  sun = new THREE.DirectionalLight(0xffefd2, 3);
  #stage;
  #sky = makeSky();
  #fog = new THREE.Fog(HORIZON);

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(SHADOW_TEXELS);
    this.sun.shadow.intensity = 0.85;
    const skylight = new THREE.HemisphereLight(0xd6e6ff, 0x9aa070, 1.7);
    stage.scene.add(this.#sky, skylight, this.sun, this.sun.target);
    stage.scene.fog = this.#fog;
  }

  /**
   * @param {{ near: number, far: number }} widths Of the narrowest and the widest view.
   * @param {number} groundHeight Below the camera.
   */
  follow(widths, groundHeight) {
    const { camera } = this.#stage;
    // The haze draws back as the camera climbs, so that the whole view can be seen from above.
    const altitude = Math.abs(camera.position.y - groundHeight);
    this.#fog.near = 0.15 * widths.far + altitude;
    this.#fog.far = 1.3 * widths.far + 2 * altitude;
    camera.far = 1.5 * this.#fog.far;
    // As far out as the grass allows, which keeps a far shore from flickering.
    camera.near = Math.min(camera.far / 4000, Math.max(altitude / 4, 0.3));
    camera.updateProjectionMatrix();
    this.#sky.position.copy(camera.position);
    this.#sky.scale.setScalar(camera.far / 2);

    const { shadow, target } = this.sun;
    const reach = 0.6 * widths.near;
    Object.assign(shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach });
    Object.assign(shadow.camera, { near: 0, far: 4 * reach }).updateProjectionMatrix();
    const texel = (2 * reach) / SHADOW_TEXELS;
    shadow.normalBias = 1.5 * texel;
    // Moving by whole texels keeps the shadows' edges from crawling.
    const turn = new THREE.Quaternion().setFromRotationMatrix(
      new THREE.Matrix4().lookAt(TOWARD_SUN, new THREE.Vector3(), this.sun.up),
    );
    target.position.copy(camera.position).setY(groundHeight).applyQuaternion(turn.invert());
    target.position
      .divideScalar(texel)
      .round()
      .multiplyScalar(texel)
      .applyQuaternion(turn.invert());
    this.sun.position.copy(target.position).addScaledVector(TOWARD_SUN, 2 * reach);
  }
}

function makeSky() {
  const geometry = new THREE.SphereGeometry(1, 24, 48);
  const positions = geometry.getAttribute("position");
  const colors = Array.from({ length: positions.count }, (_, index) => {
    const blue = 1 - (1 - Math.max(positions.getY(index), 0)) ** 4;
    return HORIZON.clone().lerp(ZENITH, blue).toArray();
  });
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colors.flat(), 3));
  const material = new THREE.MeshBasicMaterial({ vertexColors: true, side: THREE.BackSide });
  Object.assign(material, { fog: false, toneMapped: false, depthWrite: false });
  const sky = new THREE.Mesh(geometry, material);
  sky.renderOrder = -1;
  return sky;
}

/**
 * With no surroundings to mirror, a metal would be black.
 * @param {Iterable<THREE.Material>} materials
 */
export function dullMetals(materials) {
  for (const material of materials) {
    if (material instanceof THREE.MeshStandardMaterial) {
      material.metalness = Math.min(material.metalness, 0.4);
    }
  }
}
