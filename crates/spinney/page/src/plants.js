// The sectors that the page holds, and the choice of what to draw of them.

import { Box3, Frustum, Group, MathUtils, Matrix4, Quaternion, Vector3 } from "three";

/** @import { PerspectiveCamera } from "three" */
/** @import { Grid, Sectors } from "../types/protocol.js" */
/** @import { Species } from "./species.js" */

/**
 * @typedef {object} Batch
 * @property {number} model
 * @property {Float32Array} matrices From the sector's corner.
 * @property {Float32Array} scales
 * @property {Box3} bounds From the corner too.
 * @property {number} tallest How far its largest plant reaches.
 */

/** A part that covers less of the screen's height is a pixel or two, and is not drawn. */
const LEAST_COVERAGE = 0.003;
const FLOATS_PER_INSTANCE = 8;

export class Plants {
  group = new Group();
  /** @type {Species[]} */
  species = [];
  /** @type {{ grid: number, x: number, z: number, corner: Vector3, batches: Batch[] }[]} */
  sectors = [];

  /** Drops every sector, since their batches index the species. @param {Species[]} species */
  reset(species) {
    this.species = species;
    this.sectors = [];
    this.group.clear();
    for (const { group } of species) this.group.add(group);
  }

  /** @param {Sectors} answer @param {Grid[]} grids */
  stream({ views, sectors, instances }, grids) {
    this.sectors = this.sectors.filter(({ grid, x, z }) => {
      const [x0, z0, x1, z1] = views[grid];
      return x >= x0 && x <= x1 && z >= z0 && z <= z1;
    });
    let end = 0;
    for (const { grid, x, z, batches } of sectors) {
      const decoded = batches.map(({ model, count }) => {
        const data = instances.subarray(end, (end += FLOATS_PER_INSTANCE * count));
        return { model, ...decode(data, this.species[model].reach) };
      });
      const corner = new Vector3(x, 0, z).multiplyScalar(grids[grid].sector_size);
      this.sectors.push({ grid, x, z, corner, batches: decoded });
    }
  }

  /** How many of each species are held. */
  counts() {
    const counts = this.species.map(() => 0);
    for (const { batches } of this.sectors) {
      for (const { model, scales } of batches) counts[model] += scales.length;
    }
    return counts;
  }

  /** Gives each plant in sight its level of detail. @param {PerspectiveCamera} camera */
  arrange(camera) {
    camera.updateMatrixWorld();
    const frustum = new Frustum().setFromProjectionMatrix(
      new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse),
    );
    const screensPerMeter = 0.5 / Math.tan(MathUtils.degToRad(camera.fov / 2));
    const levels = this.species.flatMap((species) => species.levels);
    for (const { instances } of levels) instances.count = 0;
    // Places are given from the camera, where single precision is enough in any world.
    this.group.position.copy(camera.position);
    const [box, offset] = [new Box3(), new Vector3()];
    for (const { corner, batches } of this.sectors) {
      offset.subVectors(corner, camera.position);
      for (const batch of batches) {
        // The margin keeps plants whose shadows fall into sight.
        box
          .copy(batch.bounds)
          .translate(corner)
          .expandByScalar(1.5 * batch.tallest);
        const largest =
          (2 * batch.tallest * screensPerMeter) / box.distanceToPoint(camera.position);
        if (largest < LEAST_COVERAGE || !frustum.intersectsBox(box)) continue;
        distribute(batch, this.species[batch.model], offset, screensPerMeter);
      }
    }
    for (const { instances } of levels) instances.upload();
  }
}

/** @param {Float32Array} data @param {number} reach */
function decode(data, reach) {
  const scales = new Float32Array(data.length / FLOATS_PER_INSTANCE);
  const matrices = new Float32Array(16 * scales.length);
  const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
  const [matrix, bounds] = [new Matrix4(), new Box3()];
  let tallest = 0;
  for (let index = 0; index < scales.length; index++) {
    const at = FLOATS_PER_INSTANCE * index;
    bounds.expandByPoint(position.fromArray(data, at));
    matrix.compose(position, rotation.fromArray(data, at + 3), scale.setScalar(data[at + 7]));
    matrix.toArray(matrices, 16 * index);
    scales[index] = Math.abs(scale.x);
    tallest = Math.max(tallest, scales[index] * reach);
  }
  return { matrices, scales, bounds, tallest };
}

/**
 * Follows the prefab's rule: the first level whose threshold the part's coverage reaches.
 * @param {Batch} batch
 * @param {Species} species
 * @param {Vector3} offset From the camera to the sector's corner.
 * @param {number} screensPerMeter At a distance of one meter.
 */
function distribute({ matrices, scales }, { parts }, offset, screensPerMeter) {
  const place = new Vector3();
  for (let index = 0; index < scales.length; index++) {
    place.fromArray(matrices, 16 * index + 12).add(offset);
    const coveragePerMeter = (scales[index] * screensPerMeter) / place.length();
    for (const { size, levels } of parts) {
      const coverage = size * coveragePerMeter;
      if (coverage < LEAST_COVERAGE) continue;
      levels
        .find((level) => level.coverage <= coverage)
        ?.instances.add(matrices, 16 * index, place);
    }
  }
}
