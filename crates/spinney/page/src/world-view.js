// Flies over a world as it grows.

import { Daylight } from "./daylight.js";
import { announceFailures } from "./diagnostics.js";
import { byId, element, fill, toggle } from "./dom.js";
import { Flight } from "./flight.js";
import { viewWidths } from "./grids.js";
import { setStatus } from "./notices.js";
import { Streamer } from "./streamer.js";
import { WorldPanel } from "./world-panel.js";

/** @import { State } from "../types/protocol.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Shown } from "./streamer.js" */

const HINT = [
  ["W A S D", "fly"],
  ["Q E", "down, up"],
  ["Shift", "faster"],
  ["Drag", "look"],
  ["Scroll", "closer"],
];

export class WorldView {
  #stage;
  #flight;
  #daylight;
  #streamer;
  #panel = new WorldPanel();
  #isPlaced;
  #groundHeight = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    // The angle that the prefabs' thresholds assume.
    stage.camera.fov = 60;
    this.#flight = new Flight(stage);
    this.#isPlaced = this.#flight.restore();
    this.#daylight = new Daylight(stage);
    this.#streamer = new Streamer(stage.camera.position, (shown) => this.#onStreamed(shown));
    const { ground, plants } = this.#streamer;
    stage.scene.add(ground.group, plants.group);
    stage.advance = (seconds) => this.#advance(seconds);

    const options = element(
      "div",
      { className: "bar", onchange: () => stage.invalidate() },
      toggle("Sector grid", false, (isOn) => ground.showGrid(isOn)),
      toggle("Shadows", true, (isOn) => (this.#daylight.sun.castShadow = isOn)),
      element("button", { onclick: () => this.#goHome() }, "Reset camera"),
    );
    fill(byId("toolbar"), options);
    fill(
      byId("hint"),
      HINT.flatMap(([keys, effect]) => [element("kbd", {}, keys), effect]),
    );
  }

  /** @param {State} state */
  update(state) {
    this.#panel.showWarnings(state);
    announceFailures(state.models);
    if (!this.#streamer.shown) setStatus(state.world ? "Planting…" : "");
    this.#streamer.wanted = state;
    void this.#streamer.catchUp();
  }

  /** @param {Shown} shown */
  #onStreamed(shown) {
    setStatus("");
    this.#groundHeight = shown.answer.ground_height ?? this.#groundHeight;
    if (!this.#isPlaced) this.#goHome();
    this.#panel.showSectors(shown, this.#streamer.plants);
    this.#stage.invalidate();
  }

  #goHome() {
    const { shown, ground } = this.#streamer;
    if (!shown) return;
    const home = ground.home();
    home.y += Math.max(viewWidths(shown.world).near / 9, 12);
    this.#flight.place(home, 0, -16);
    this.#isPlaced = true;
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const { shown, plants } = this.#streamer;
    const { camera } = this.#stage;
    const widths = shown ? viewWidths(shown.world) : { near: 100, far: 100 };
    // From high up, a walking pace would seem to stand still.
    const altitude = Math.min(camera.position.y - this.#groundHeight, widths.far / 8);
    this.#flight.metersPerSecond = Math.max(widths.near / 12, altitude, 10);
    const isFlying = this.#flight.advance(seconds);
    this.#daylight.follow(widths, this.#groundHeight);
    plants.arrange(camera);
    if (shown) this.#panel.showFrame(camera.position, plants);
    void this.#streamer.catchUp();
    return isFlying;
  }
}
