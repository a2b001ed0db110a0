// Keeps the ground and the plants in step with the camera and with the server's revision.

import { fetchSectors, groundUrl, Refusal } from "./api.js";
import { loadGlb } from "./glb.js";
import { viewWidths } from "./grids.js";
import { Ground } from "./ground.js";
import { clearNotice, describe, setNotice } from "./notices.js";
import { Plants } from "./plants.js";
import { Species } from "./species.js";

/** @import { Vector3 } from "three" */
/** @import { Model, Sectors, State, World } from "../types/protocol.js" */

/** @typedef {{ state: State, world: World, answer: Sectors, x: number, z: number }} Shown */

const RETRY_MILLISECONDS = 1000;

export class Streamer {
  ground = new Ground();
  plants = new Plants();
  /** @type {Shown | null} */
  shown = null;
  /** @type {State | null} */
  wanted = null;
  #camera;
  #onChange;
  /** @type {Map<string, Species>} */
  #species = new Map();
  #groundCenter = { x: 0, z: 0 };
  #isBusy = false;

  /** @param {Vector3} camera Its position, as it changes. @param {(shown: Shown) => void} onChange */
  constructor(camera, onChange) {
    this.#camera = camera;
    this.#onChange = onChange;
  }

  /** Fetches what is missing, with one request in flight. It is cheap when nothing is. */
  async catchUp() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.wanted?.world && this.#isBehind()) {
      const state = this.wanted;
      try {
        if (await this.#fetch(state, this.wanted.world)) continue;
      } catch (error) {
        // An outdated file is followed by a new state, and a lost server is reported already.
        const isOutdated = error instanceof Refusal && error.status === 404;
        const isOffline = error instanceof TypeError && /fetch|load failed/i.test(error.message);
        if (!isOutdated && !isOffline) {
          setNotice("load", "The world could not be shown", describe(error));
        }
      }
      if (state === this.wanted) await new Promise((go) => setTimeout(go, RETRY_MILLISECONDS));
    }
    // Also when the camera has come back from where nothing could be planted.
    clearNotice("load");
    this.#isBusy = false;
  }

  #isBehind() {
    if (!this.shown || this.shown.state !== this.wanted) return true;
    const { x, z, world } = this.shown;
    return world.grids.some(({ sector_size: size }) => {
      /** @param {number} meters */
      const sector = (meters) => Math.floor(meters / size);
      return sector(x) !== sector(this.#camera.x) || sector(z) !== sector(this.#camera.z);
    });
  }

  /**
   * Changes the view only once everything has arrived.
   * @param {State} state
   * @param {World} world
   * @returns {Promise<boolean>} False if the server has moved on to another revision.
   */
  async #fetch(state, world) {
    const { x, z } = this.#camera;
    const held = this.shown?.state === state ? this.shown.answer : null;
    const species = held ? null : await Promise.all(state.models.map((it) => this.#load(it)));
    const strayed = Math.hypot(x - this.#groundCenter.x, z - this.#groundCenter.z);
    const isOffCenter = strayed > viewWidths(world).near / 2;
    const needsGround = !held || (isOffCenter && !world.ground_is_fixed);
    const surfaces = needsGround ? (await loadGlb(groundUrl(x, z))).root : null;
    const answer = await fetchSectors(x, z, held);
    if (answer.revision !== state.revision) return false;

    if (surfaces) {
      this.ground.replace(surfaces);
      this.#groundCenter = { x, z };
    }
    if (species) {
      this.plants.reset(species);
      this.#keepOnly(new Set(species));
    }
    const finest = world.grids.length - 1;
    this.ground.setView(world.grids[finest].sector_size, answer.views[finest]);
    this.plants.stream(answer, world.grids);
    this.shown = { state, world, answer, x, z };
    clearNotice("load");
    this.#onChange(this.shown);
    return true;
  }

  /** @param {Model} model */
  async #load(model) {
    const key = [model.name, model.model, model.prefab].join("\n");
    const species = this.#species.get(key) ?? (await Species.load(model));
    this.#species.set(key, species);
    return species;
  }

  /** @param {Set<Species>} used */
  #keepOnly(used) {
    for (const [key, species] of this.#species) {
      if (used.has(species)) continue;
      species.dispose();
      this.#species.delete(key);
    }
  }
}
