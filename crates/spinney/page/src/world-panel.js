// The numbers of a world: what grows, how long it took, and what is drawn.

import { diagnosticList } from "./diagnostics.js";
import { byId, count, counted, element, facts, fill, section, span, splitPath } from "./dom.js";

/** @import { Vector3 } from "three" */
/** @import { Sectors, State } from "../types/protocol.js" */
/** @import { Plants } from "./plants.js" */
/** @import { Shown } from "./streamer.js" */

export class WorldPanel {
  #warnings = element("div");
  #planted = element("div");
  #frame = element("div");
  /** @type {Sectors["fill"] | null} The last that filled anything. */
  #lastFill = null;
  #slowestMilliseconds = 0;
  #revision = "";

  constructor() {
    const parts = [this.#warnings, this.#planted, this.#frame];
    byId("sidebar").append(element("div", { id: "world" }, parts));
  }

  /** @param {State} state */
  showWarnings({ diagnostics, models }) {
    const ofModels = models.flatMap(({ name, diagnostics }) =>
      diagnostics.map((it) => ({ ...it, node: it.node ? `${name}: ${it.node}` : name })),
    );
    fill(this.#warnings, diagnosticList("Warnings", [...diagnostics, ...ofModels]));
  }

  /** @param {Shown} shown @param {Plants} plants */
  showSectors({ state, world, answer }, plants) {
    if (answer.fill.sectors > 0) {
      this.#lastFill = answer.fill;
      // The slowest fill of other rules says nothing about these.
      if (answer.revision !== this.#revision && state.error === null) this.#slowestMilliseconds = 0;
      this.#revision = answer.revision;
    }
    this.#slowestMilliseconds = Math.max(this.#slowestMilliseconds, answer.fill.milliseconds);
    const sectors = world.grids.reduce((sum, it) => sum + it.view_sectors ** 2, 0);
    /** @type {[string, string, string][]} */
    const grids = world.grids.map(({ name, sector_size: size }, index) => {
      const [x0, z0, x1, z1] = answer.views[index];
      const label = world.grids.length > 1 ? `${name}, ${size} m` : `In view, ${size} m`;
      return [label, `x ${x0} to ${x1}, z ${z0} to ${z1}`, index ? `view-${index}` : "view"];
    });
    const last = this.#lastFill;
    const counts = plants.counts();
    const total = counts.reduce((sum, it) => sum + it, 0);
    const models = state.models.map(({ name }, index) => ({
      name: splitPath(name)[1],
      planted: counts[index],
    }));
    fill(
      this.#planted,
      element(
        "section",
        { className: "headline" },
        element("strong", { id: "planted" }, count(total)),
        ` plants in ${counted(sectors, "sector")}`,
      ),
      section("Areas", bars("areas", answer.areas)),
      section("Models", facts(models.map(({ name, planted }) => [name, count(planted)]))),
      section(
        "Sectors",
        facts([
          ...grids,
          ["Last fill", last ? `${last.sectors} in ${time(last.milliseconds)}` : "none", "fill"],
          ["Each sector", last ? time(last.milliseconds / last.sectors) : "none"],
          ["Slowest fill", time(this.#slowestMilliseconds)],
        ]),
      ),
    );
  }

  /** @param {Vector3} camera @param {Plants} plants */
  showFrame(camera, plants) {
    const levels = plants.species.flatMap((species) => species.levels);
    const byLevel = [...Map.groupBy(levels, ({ level }) => level)].sort(([a], [b]) => a - b);
    /** @type {[string, string][]} */
    const rows = byLevel.map(([level, all]) => [
      `Drawn at LOD ${level}`,
      count(all.reduce((sum, { instances }) => sum + instances.count, 0)),
    ]);
    const place = `${camera.toArray().map(Math.round).join(", ")} m`;
    fill(this.#frame, section("Camera", facts([["Position", place, "camera"], ...rows])));
  }
}

/** @param {string} id @param {Sectors["areas"]} rows */
function bars(id, rows) {
  const max = Math.max(1, ...rows.map(({ planted }) => planted));
  const items = rows.map(({ name, planted }) => {
    const bar = span("share", "");
    bar.style.width = `${(100 * planted) / max}%`;
    const track = element("span", { className: "track" }, bar);
    return element("li", {}, span("name", name), span("count", count(planted)), track);
  });
  return element("ul", { id }, items);
}

/** @param {number} milliseconds */
function time(milliseconds) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 1 ? 2 : 1)} ms`;
}
