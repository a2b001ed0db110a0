// Shows one model of a list at a time.

import { Box3 } from "three";
import { recall, remember } from "./address.js";
import { Refusal } from "./api.js";
import { loadAsset } from "./asset.js";
import { loadColliders } from "./colliders.js";
import { announceFailures, diagnosticList } from "./diagnostics.js";
import { byId, element, fill, toggle } from "./dom.js";
import { Inspector } from "./inspector.js";
import { LevelSwitch } from "./level-switch.js";
import { Markers } from "./markers.js";
import { ModelList } from "./model-list.js";
import { clearNotice, describe, setNotice, setStatus } from "./notices.js";
import { dispose, visibleBounds, visibleTriangles } from "./objects.js";
import { Playback } from "./playback.js";
import { Studio } from "./studio.js";

/** @import { Group } from "three" */
/** @import { Model, State } from "../types/protocol.js" */
/** @import { Asset } from "./asset.js" */
/** @import { Stage } from "./stage.js" */

/** @typedef {{ key: string, name: string, asset: Asset, colliders: Group }} Loaded */

export class ModelView {
  #stage;
  #studio;
  #sockets;
  #selection;
  #list = new ModelList((name) => void this.#select(name));
  #inspector = new Inspector((entity) => this.#markEntity(entity));
  #levels = new LevelSwitch(() => this.#stage.invalidate());
  #playback = new Playback(() => this.#stage.invalidate());
  #projectWarnings = element("div", { id: "project-warnings" });
  #overlays = { colliders: false, sockets: true };
  #bounds = new Box3();
  /** @type {Model[]} */
  #models = [];
  #wanted = recall("model");
  /** @type {Loaded | null} */
  #shown = null;
  /** Counts selections, so that a slow load cannot replace a later one. */
  #turn = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    this.#studio = new Studio(stage);
    this.#sockets = new Markers(stage, "sockets");
    this.#selection = new Markers(stage, "selection");
    byId("sidebar").append(...this.#list.elements, this.#projectWarnings);
    byId("hint").textContent = "Drag to orbit · right-drag to pan · scroll to zoom";
    /** @param {string} label @param {"colliders" | "sockets"} overlay */
    const overlayToggle = (label, overlay) =>
      toggle(label, this.#overlays[overlay], (isOn) => {
        this.#overlays[overlay] = isOn;
        this.#showOverlays();
      });
    const options = element(
      "div",
      { id: "options", className: "bar" },
      overlayToggle("Colliders", "colliders"),
      overlayToggle("Sockets", "sockets"),
      element("button", { onclick: () => this.#studio.frame() }, "Frame"),
    );
    fill(byId("toolbar"), this.#levels.element, options);
    byId("viewport").append(this.#playback.element);
    addEventListener("hashchange", () => void this.#select(recall("model")));
    stage.advance = (seconds) => this.#advance(seconds);
  }

  /** @param {State} state */
  update({ models, diagnostics }) {
    this.#models = models;
    this.#list.setModels(models);
    fill(this.#projectWarnings, diagnosticList("Project", diagnostics));
    void this.#select(this.#wanted);
  }

  /** @param {string | null} name */
  async #select(name) {
    const turn = ++this.#turn;
    const model = this.#models.find((it) => it.name === name) ?? this.#models.at(0);
    // A model that is gone for the moment of a save is chosen again when it returns.
    this.#wanted = name ?? model?.name ?? null;
    if (model?.name === name) remember("model", name);
    this.#list.mark(model?.name ?? "");
    announceFailures(model ? [model] : []);
    clearNotice("load");
    try {
      const key = [model?.name, model?.model, model?.prefab, model?.physics].join("\n");
      if (key !== this.#shown?.key) {
        if (model?.name !== this.#shown?.name) setStatus("Loading…");
        const loaded = model ? await load(key, model) : null;
        if (turn !== this.#turn) return unload(loaded);
        this.#show(loaded);
      }
    } catch (error) {
      // An outdated file is followed by a state with the new one.
      if (turn !== this.#turn || (error instanceof Refusal && error.status === 404)) return;
      setNotice("load", `${model?.name} could not be shown`, describe(error));
      if (model?.name !== this.#shown?.name) this.#show(null);
    }
    setStatus(this.#bounds.isEmpty() ? "Nothing to draw" : "");
    const isFirst = byId("inspector").hidden;
    this.#inspector.describe(model, this.#shown?.asset, this.#bounds);
    // The panel has just taken its share of the width.
    if (isFirst) this.#studio.frame();
  }

  /** @param {Loaded | null} loaded */
  #show(loaded) {
    const isReload = loaded?.name === this.#shown?.name;
    unload(this.#shown);
    this.#shown = loaded;
    const asset = loaded?.asset ?? null;
    this.#bounds = asset ? visibleBounds(asset.root) : new Box3();
    if (loaded) this.#stage.scene.add(loaded.asset.root, loaded.colliders);
    const isBare = loaded && this.#bounds.isEmpty();
    this.#studio.surround(isBare ? visibleBounds(loaded.colliders) : this.#bounds);
    if (!isReload) this.#studio.frame();
    this.#levels.setAsset(asset, isReload);
    this.#playback.setAsset(asset, isReload);
    this.#inspector.tree.setEntities(asset?.entities ?? [], isReload);
    this.#showOverlays();
  }

  #showOverlays() {
    if (!this.#shown) return this.#sockets.set([]);
    const { asset, colliders } = this.#shown;
    colliders.visible = this.#overlays.colliders;
    const sockets = asset.entities.flatMap(({ components }, index) =>
      components
        .filter((component) => component.type === "socket")
        .map(({ name }) => ({ name, anchor: asset.anchors[index] })),
    );
    this.#sockets.set(this.#overlays.sockets ? sockets : []);
  }

  /** @param {number | null} index */
  #markEntity(index) {
    const asset = this.#shown?.asset;
    if (!asset || index === null) return this.#selection.set([]);
    this.#selection.set([{ name: asset.entities[index].name, anchor: asset.anchors[index] }]);
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const isPlaying = this.#playback.advance(seconds);
    this.#studio.fitDepth();
    this.#sockets.follow();
    this.#selection.follow();
    if (this.#shown) this.#inspector.setTriangles(visibleTriangles(this.#shown.asset.root));
    return isPlaying;
  }
}

/** @param {string} key @param {Model} model @returns {Promise<Loaded | null>} */
async function load(key, { name, model, prefab, physics }) {
  if (model === null || prefab === null) return null;
  const [asset, colliders] = await Promise.all([loadAsset(model, prefab), loadColliders(physics)]);
  return { key, name, asset, colliders };
}

/** @param {Loaded | null} loaded */
function unload(loaded) {
  if (loaded) [loaded.asset.root, loaded.colliders].forEach(dispose);
}
