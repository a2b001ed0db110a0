// Shows one model of a list at a time.

import { Box3 } from "three";
import { recall, remember } from "./address.js";
import { Refusal } from "./api.js";
import { loadAsset, versionOf } from "./asset.js";
import { loadColliders } from "./colliders.js";
import { announceFailures, diagnosticList } from "./diagnostics.js";
import { byId, element, fill, toggle } from "./dom.js";
import { foldIfNarrow } from "./folding.js";
import { Inspector } from "./inspector.js";
import { LevelSwitch } from "./level-switch.js";
import { Markers } from "./markers.js";
import { ModelList } from "./model-list.js";
import { clearNotice, describe, setNotice, setStatus } from "./notices.js";
import { dispose, visibleBounds, visibleTriangles } from "./objects.js";
import { entityAt, onCanvasClick } from "./picking.js";
import { Playback } from "./playback.js";
import { Selection } from "./selection.js";
import { Sheet } from "./sheet.js";
import { Studio } from "./studio.js";

/** @import { Group } from "three" */
/** @import { Model, State } from "../types/protocol.js" */
/** @import { Asset } from "./asset.js" */
/** @import { Stage } from "./stage.js" */

/** @typedef {{ version: string, name: string, asset: Asset, colliders: Group }} Loaded */

const GONE = "It was deleted, renamed or excluded, or is not built yet. The list has the others.";
const UNBUILT = "Its products are gone from the output folder. It will show once they are built.";

export class ModelView {
  #stage;
  #studio;
  #sockets;
  #selection;
  #sheet = new Sheet();
  #list = new ModelList((found) => this.#sheet.setModels(found));
  #inspector = new Inspector((entity) => this.#selection.set(this.#shown?.asset, entity));
  #levels = new LevelSwitch(() => this.#describe());
  #playback = new Playback(() => this.#stage.invalidate());
  #projectWarnings = element("div", { id: "project-warnings" });
  #overlays = { colliders: false, sockets: true };
  #bounds = new Box3();
  /** @type {Model[]} */
  #models = [];
  /** @type {Model | undefined} The one that the panel is about. */
  #chosen;
  /** @type {Loaded | null} */
  #shown = null;
  /** Counts selections, so that a slow load cannot replace a later one. */
  #turn = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    this.#studio = new Studio(stage);
    this.#sockets = new Markers(stage, "sockets");
    this.#selection = new Selection(stage);
    byId("sidebar").append(...this.#list.elements, this.#projectWarnings);
    byId("hint").textContent = "Drag to orbit · right-drag to pan · scroll to zoom · click to select";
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
      element("button", { onclick: () => this.#framePose() }, "Frame"),
    );
    fill(byId("toolbar"), this.#levels.element, options);
    byId("bottom").prepend(this.#playback.element);
    byId("top").before(this.#sheet.element);
    addEventListener("hashchange", () => void this.#followAddress());
    onCanvasClick(stage.canvas, (point) => {
      const asset = this.#shown?.asset;
      if (asset) this.#inspector.tree.reveal(entityAt(asset, stage.camera, point));
    });
    stage.advance = (seconds) => this.#advance(seconds);
  }

  /** @param {State} state */
  update({ models, diagnostics }) {
    if (this.#turn === 0) foldIfNarrow(models.length === 1 ? "sidebar" : "inspector");
    this.#models = models;
    this.#list.setModels(models);
    fill(this.#projectWarnings, diagnosticList("Project", diagnostics));
    void this.#followAddress();
  }

  async #followAddress() {
    const turn = ++this.#turn;
    const isSheet = recall("view") === "sheet";
    const name = isSheet ? null : (recall("model") ?? this.#models.at(0)?.name ?? "");
    if (name) remember("model", name);
    const model = this.#models.find((it) => it.name === name);
    this.#list.mark(name);
    announceFailures(model ? [model] : []);
    clearNotice("load");
    if (model) {
      this.#sheet.setOpen(false);
      return this.#select(model, turn);
    }
    // A model may be gone only for the moment of a save, so its view stays.
    const isDeleted = name === this.#shown?.name;
    if (isDeleted) {
      setNotice("load", "The model is gone, so this is the last view of it", `${name}\n${GONE}`);
    } else if (name) {
      setNotice("load", "There is no such model", `${name}\n${GONE}`);
    }
    if (!isDeleted) {
      this.#chosen = undefined;
      this.#show(null);
      this.#describe();
    }
    this.#sheet.setOpen(isSheet);
    setStatus(name === "" ? "No models" : "");
  }

  /** @param {Model} model @param {number} turn */
  async #select(model, turn) {
    const isOther = model.name !== this.#shown?.name;
    let hasFailed = false;
    try {
      if (versionOf(model) !== this.#shown?.version) {
        if (isOther) setStatus("Loading…");
        const loaded = await load(model);
        if (turn !== this.#turn) return unload(loaded);
        this.#chosen = model;
        this.#show(loaded);
      }
    } catch (error) {
      if (turn !== this.#turn) return;
      const isMissing = error instanceof Refusal && error.status === 404;
      setNotice("load", `${model.name} could not be shown`, isMissing ? UNBUILT : describe(error));
      if (isOther) this.#show(null);
      hasFailed = true;
    }
    setStatus(this.#bounds.isEmpty() && !hasFailed ? "Nothing to draw" : "");
    this.#chosen = model;
    this.#describe();
    // After the panel has taken its share of the width.
    if (isOther) this.#studio.frame();
  }

  #describe() {
    this.#inspector.describe(this.#chosen, this.#shown?.asset, this.#bounds);
    this.#stage.invalidate();
  }

  #framePose() {
    const bounds = this.#shown && visibleBounds(this.#shown.asset.root);
    if (bounds && !bounds.isEmpty()) this.#studio.focus(bounds);
    this.#studio.frame();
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

  /** @param {number} seconds */
  #advance(seconds) {
    if (!this.#sheet.element.hidden) return false;
    const isPlaying = this.#playback.advance(seconds);
    this.#studio.fitDepth();
    this.#sockets.follow();
    this.#selection.follow();
    if (this.#shown) this.#inspector.setTriangles(visibleTriangles(this.#shown.asset.root));
    return isPlaying;
  }
}

/** @param {Model} model @returns {Promise<Loaded | null>} */
async function load(model) {
  const [asset, colliders] = await Promise.all([loadAsset(model), loadColliders(model.physics)]);
  return asset && { version: versionOf(model), name: model.name, asset, colliders };
}

/** @param {Loaded | null} loaded */
function unload(loaded) {
  if (loaded) [loaded.asset.root, loaded.colliders].forEach(dispose);
}
