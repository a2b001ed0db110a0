import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((it) => join(it, name))).find(existsSync);
  if (!found) throw new Error("Chromium is not on the PATH; install it, or set SPINNEY_CHROMIUM");
  return found;
}

// Without a GPU, WebGL runs on the processor: hence one worker, a small window and long waits.
export default defineConfig({
  testDir: "tests",
  outputDir: "../../../target/page-tests",
  reporter: "list",
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 90_000 },
  use: {
    viewport: { width: 800, height: 440 },
    launchOptions: {
      executablePath: process.env.SPINNEY_CHROMIUM || findChromium(),
      args: ["--enable-unsafe-swiftshader", "--disable-quic"],
    },
  },
});
