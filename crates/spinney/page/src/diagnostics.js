// Warnings and errors.

import { element, section, span } from "./dom.js";
import { clearNotice, setNotice } from "./notices.js";

/** @import { Diagnostic, Model } from "../types/protocol.js" */

/** A section, or nothing if all is well. @param {string} title @param {Diagnostic[]} diagnostics */
export function diagnosticList(title, diagnostics) {
  const items = diagnostics.map(({ severity, node, message }) =>
    element("li", { className: severity }, node && span("path", node), message),
  );
  return items.length > 0 && section(title, element("ul", { className: "diagnostics" }, items));
}

/** Their number, in the color of the worst. @param {Diagnostic[]} diagnostics */
export function diagnosticTag(diagnostics) {
  const severity = diagnostics.some((it) => it.severity === "error") ? "error" : "warning";
  return diagnostics.length > 0 && span(`tag ${severity}`, String(diagnostics.length));
}

/** Says over the view that these models are out of date, if they are. @param {Model[]} models */
export function announceFailures(models) {
  const lines = models.flatMap(({ name, diagnostics }) =>
    diagnostics
      .filter(({ severity }) => severity === "error")
      .map(({ node, message }) => [name, node, message].filter(Boolean).join(": ")),
  );
  const isStale = models.some(
    ({ model, diagnostics }) => model !== null && diagnostics.some((it) => it.severity === "error"),
  );
  const title = `The build failed${isStale ? ", so this is the last good view" : ""}`;
  if (lines.length > 0) setNotice("build", title, lines.join("\n"));
  else clearNotice("build");
}
