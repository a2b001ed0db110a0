// The world's surfaces, with the sector grid painted on them.

import { Group, Raycaster, Vector3, Vector4 } from "three";
import { dullMetals } from "./daylight.js";
import { dispose, materialsOf, visibleBounds } from "./objects.js";

/** @import { Object3D, WebGLProgramParametersWithUniforms } from "three" */
/** @import { View } from "../types/protocol.js" */

const DECLARATIONS = `
uniform float sectorSize;
uniform float gridOpacity;
uniform vec4 sectorView;
varying vec2 inSectors;
`;
const PLACE = "inSectors = (modelMatrix * vec4(transformed, 1.0)).xz / sectorSize;";
const PAINT = `
vec2 pixelsToLine = abs(fract(inSectors - 0.5) - 0.5) / fwidth(inSectors);
float onLine = 1.0 - smoothstep(0.5, 1.5, min(pixelsToLine.x, pixelsToLine.y));
vec2 inView = step(sectorView.xy, inSectors) * step(inSectors, sectorView.zw + 1.0);
vec3 lineColor = mix(vec3(0.25), vec3(1.0, 0.92, 0.55), inView.x * inView.y);
gl_FragColor.rgb = mix(gl_FragColor.rgb, lineColor, onLine * gridOpacity);
`;

export class Ground {
  group = new Group();
  #uniforms = {
    sectorSize: { value: 1 },
    gridOpacity: { value: 0 },
    sectorView: { value: new Vector4() },
  };

  /** @param {Object3D} surfaces */
  replace(surfaces) {
    [...this.group.children].forEach(dispose);
    const materials = materialsOf(surfaces);
    dullMetals(materials);
    for (const material of materials) material.onBeforeCompile = (shader) => this.#addGrid(shader);
    this.group.add(surfaces);
  }

  /** @param {number} sectorSize @param {View} view */
  setView(sectorSize, view) {
    this.#uniforms.sectorSize.value = sectorSize;
    this.#uniforms.sectorView.value.fromArray(view);
  }

  /** @param {boolean} isShown */
  showGrid(isShown) {
    this.#uniforms.gridOpacity.value = isShown ? 0.85 : 0;
  }

  /** The top of the ground at the origin, or in its middle if it lies elsewhere. */
  home() {
    const bounds = visibleBounds(this.group);
    if (bounds.isEmpty()) return new Vector3();
    const above = new Vector3(0, bounds.max.y, 0);
    if (!bounds.containsPoint(above)) bounds.getCenter(above).setY(bounds.max.y);
    const ray = new Raycaster(above.clone().setY(above.y + 1), new Vector3(0, -1, 0));
    return ray.intersectObject(this.group).at(0)?.point ?? above;
  }

  /** @param {WebGLProgramParametersWithUniforms} shader */
  #addGrid(shader) {
    Object.assign(shader.uniforms, this.#uniforms);
    const hook = "#include <fog_vertex>";
    shader.vertexShader = DECLARATIONS + shader.vertexShader.replace(hook, `${hook}\n${PLACE}`);
    shader.fragmentShader =
      DECLARATIONS + shader.fragmentShader.replace("#include <fog_fragment>", `${PAINT}\n$&`);
  }
}
