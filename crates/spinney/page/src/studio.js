// Lights, a floor and an orbiting camera, all sized to one model.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { dispose } from "./objects.js";

/** @import { Stage } from "./stage.js" */

export const FOV_DEGREES = 32;
const TOWARD_CAMERA = new THREE.Vector3(0.9, 0.45, 1).normalize();
const TOWARD_LIGHT = new THREE.Vector3(-0.25, 1, 0.6).normalize();

export class Studio {
  #stage;
  #controls;
  #light = keyLight();
  #floor = new THREE.Group();
  #sphere = new THREE.Sphere(new THREE.Vector3(), 1);

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    stage.camera.fov = FOV_DEGREES;
    this.#controls = new OrbitControls(stage.camera, stage.canvas);
    this.#controls.addEventListener("change", () => stage.invalidate());

    lightWithRoom(stage.scene, stage.renderer);
    this.#light.castShadow = true;
    this.#light.shadow.mapSize.setScalar(1024);
    this.#light.shadow.radius = 3;
    stage.scene.add(this.#light, this.#light.target);
  }

  /** Puts the floor under a model, and focuses on it. @param {THREE.Box3} bounds */
  surround(bounds) {
    this.focus(bounds);
    const { center, radius } = this.#sphere;
    dispose(this.#floor);
    this.#floor = makeFloor(center, radius);
    this.#floor.position.y = (bounds.isEmpty() ? 0 : bounds.min.y) - radius / 500;
    this.#stage.scene.add(this.#floor);
  }

  /** Sets what the light and `frame` aim at. @param {THREE.Box3} bounds */
  focus(bounds) {
    bounds.getBoundingSphere(this.#sphere);
    if (!(this.#sphere.radius > 0)) this.#sphere.radius = 1;
    const { center, radius } = this.#sphere;

    this.#light.target.position.copy(center);
    this.#light.position.copy(center).addScaledVector(TOWARD_LIGHT, 2 * radius);
    const { shadow } = this.#light;
    const reach = 1.5 * radius;
    Object.assign(shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach });
    Object.assign(shadow.camera, { near: 0, far: 6 * radius }).updateProjectionMatrix();
    shadow.normalBias = radius / 80;
  }

  frame() {
    this.#stage.fit();
    aimAt(this.#stage.camera, this.#sphere);
    this.#controls.target.copy(this.#sphere.center);
    this.#controls.update();
    this.#stage.invalidate();
  }

  /** Spends the depth buffer where the model is, whatever its size. */
  fitDepth() {
    const { camera } = this.#stage;
    camera.near = Math.max(this.#controls.getDistance() / 100, this.#sphere.radius / 10_000);
    camera.far = camera.position.distanceTo(this.#sphere.center) + 20 * this.#sphere.radius;
    camera.updateProjectionMatrix();
  }
}

export function keyLight() {
  const light = new THREE.DirectionalLight(0xfff4e6, 2.2);
  light.position.copy(TOWARD_LIGHT);
  return light;
}

/** @param {THREE.Scene} scene @param {THREE.WebGLRenderer} renderer */
export function lightWithRoom(scene, renderer) {
  const [generator, room] = [new THREE.PMREMGenerator(renderer), new RoomEnvironment()];
  scene.environment = generator.fromScene(room, 0.04, 0.1, 100, { size: 64 }).texture;
  scene.environmentIntensity = 0.6;
  generator.dispose();
  room.dispose();
}

/**
 * Moves a camera to where it sees all of a sphere.
 * @param {THREE.PerspectiveCamera} camera
 * @param {THREE.Sphere} sphere
 */
export function aimAt(camera, { center, radius }) {
  const halfHeight = Math.tan(THREE.MathUtils.degToRad(camera.fov / 2));
  const halfAngle = Math.atan(halfHeight * Math.min(camera.aspect, 1));
  const distance = (1.08 * radius) / Math.sin(halfAngle);
  camera.position.copy(center).addScaledVector(TOWARD_CAMERA, distance);
  camera.lookAt(center);
}

/**
 * A shadow, and a grid of a power of ten meters that fades with distance.
 * @param {THREE.Vector3} center
 * @param {number} radius
 */
function makeFloor(center, radius) {
  const step = 10 ** Math.round(Math.log10(radius / 4));
  const cells = Math.ceil((2.2 * radius) / step);
  /** @type {number[]} */
  const positions = [];
  /** @type {number[]} */
  const colors = [];
  /** @param {number} x @param {number} z */
  const addPoint = (x, z) => {
    positions.push(x * step, 0, z * step);
    colors.push(1, 1, 1, 0.16 * Math.max(0, 1 - Math.hypot(x, z) / cells));
  };
  for (let line = -cells; line <= cells; line++) {
    for (let along = -cells; along < cells; along++) {
      for (const end of [along, along + 1]) addPoint(line, end);
      for (const end of [along, along + 1]) addPoint(end, line);
    }
  }
  const grid = new THREE.LineSegments(
    new THREE.BufferGeometry()
      .setAttribute("position", new THREE.Float32BufferAttribute(positions, 3))
      .setAttribute("color", new THREE.Float32BufferAttribute(colors, 4)),
    new THREE.LineBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }),
  );
  const shadow = new THREE.Mesh(
    new THREE.PlaneGeometry(2 * cells * step, 2 * cells * step).rotateX(-Math.PI / 2),
    new THREE.ShadowMaterial({ opacity: 0.35, depthWrite: false }),
  );
  shadow.receiveShadow = true;
  const floor = new THREE.Group().add(shadow, grid);
  floor.position.set(Math.round(center.x / step) * step, 0, Math.round(center.z / step) * step);
  return floor;
}
