// `npm run integrity`: for another version of three.js, or another of its addons.

import { writeFileSync } from "node:fs";
import { computeIntegrity, INTEGRITY_FILE } from "./integrity.js";

writeFileSync(INTEGRITY_FILE, `${JSON.stringify(computeIntegrity(), null, 2)}\n`);
