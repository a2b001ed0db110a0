// Follows the server's state, and hands it to the view of its kind.

import { fetchState } from "./api.js";
import { byId } from "./dom.js";
import { ModelView } from "./model-view.js";
import { clearNotice, describe, setNotice, setStatus } from "./notices.js";
import { Stage } from "./stage.js";
import { WorldView } from "./world-view.js";

/** @import { State } from "../types/protocol.js" */

const POLL_MILLISECONDS = 500;

export async function run() {
  const stage = openStage();
  if (!stage) return;
  setStatus("Building…");
  /** @type {ModelView | WorldView | undefined} */
  let view;
  for await (const state of states()) {
    if (!view) {
      setStatus("");
      document.body.dataset.kind = state.kind;
      view = state.kind === "world" ? new WorldView(stage) : new ModelView(stage);
    } else if (state.kind !== document.body.dataset.kind) {
      // Another server has taken the port.
      return location.reload();
    }
    document.title = `${state.title} · spinney`;
    byId("title").textContent = state.title;
    const isStale = state.world !== null || state.models.length > 0;
    const failure = `The files could not be loaded${isStale ? ", so this is the last good view" : ""}`;
    if (state.error === null) clearNotice("reload");
    else setNotice("reload", failure, state.error);
    view.update(state);
  }
}

function openStage() {
  try {
    return new Stage(/** @type {HTMLCanvasElement} */ (byId("canvas")));
  } catch (error) {
    const advice = "Turn on hardware acceleration in the browser, or try another browser.";
    setNotice("start", "WebGL 2 is not available", `${advice}\n\n${describe(error)}`);
    return null;
  }
}

/**
 * Each new state. The server rebuilds only when asked, so a hidden tab costs it nothing.
 * @returns {AsyncGenerator<State>}
 */
async function* states() {
  let revision = "";
  for (;;) {
    try {
      if (!document.hidden || !revision) {
        const state = await fetchState(revision);
        clearNotice("server");
        revision = state?.revision ?? revision;
        if (state) yield state;
      }
    } catch (error) {
      const advice = "Run `spinney view` again on this port, and the page will go on.";
      setNotice("server", "The server does not answer", `${advice}\n\n${describe(error)}`);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}
