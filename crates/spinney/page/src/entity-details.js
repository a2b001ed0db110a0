// One entity's transform, properties and components.

import { counted, element, facts } from "./dom.js";

/** @import { Component, Entity, Lod } from "../types/prefab.js" */

/** @param {Entity} entity */
export function entityDetails({ name, translation, rotation, scale, properties, components }) {
  const measures = table({ translation, rotation, scale }, rounded);
  return [
    card(name || "(no name)", measures),
    Object.keys(properties).length > 0 && card("Properties", table(properties, exact)),
    ...components.map(componentCard),
  ];
}

/** @param {Component} component */
function componentCard(component) {
  switch (component.type) {
    case "mesh":
      return card("Mesh", facts(component.lods.map((lod) => [`LOD ${lod.level}`, lodText(lod)])));
    case "custom":
      return card(`Component ${component.name}`, table(component.properties ?? {}, exact));
    default: {
      const fields = Object.entries(component).filter(
        ([key, value]) => key !== "type" && key !== "node" && value !== null,
      );
      const title = component.type[0].toUpperCase() + component.type.slice(1);
      return card(title, table(Object.fromEntries(fields), rounded));
    }
  }
}

/** @param {Lod} lod */
function lodText({ triangles, screen_coverage: coverage, error_meters: error, impostor }) {
  const notes = [
    impostor && "impostor",
    counted(triangles, "triangle"),
    coverage > 0 && `down to ${rounded(100 * coverage)}%`,
    typeof error === "number" && `error ${rounded(error)} m`,
  ];
  return notes.filter(Boolean).join(", ");
}

/** @param {string} title @param {HTMLElement} body */
function card(title, body) {
  return element("div", { className: "card" }, element("h3", {}, title), body);
}

/** @param {Record<string, unknown>} values @param {(value: unknown) => string} format */
function table(values, format) {
  return facts(Object.entries(values).map(([key, value]) => [key, format(value)]));
}

/** @param {unknown} value */
function exact(value) {
  if (Array.isArray(value)) return `[${value.map((it) => JSON.stringify(it)).join(", ")}]`;
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @param {unknown} value @returns {string} */
function rounded(value) {
  if (Array.isArray(value)) return value.map(rounded).join(", ");
  return typeof value === "number" ? String(Number(value.toFixed(3))) : exact(value);
}
