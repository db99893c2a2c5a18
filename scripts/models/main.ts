import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { balloon } from "./balloon.ts";
import { body } from "./body.ts";
import { button } from "./button.ts";
import { door } from "./door.ts";
import { writeModel } from "./kit.ts";

/** The bundled models, by their paths from the project's root. */
export const MODELS = {
  "workshop/modyard/freeroam/body.glb": body,
  "workshop/tutorial/balloons/balloon.glb": balloon,
  "workshop/tutorial/doors/button.glb": button,
  "workshop/tutorial/doors/door.glb": door,
};

if (import.meta.main) {
  for (const [path, parts] of Object.entries(MODELS)) {
    const bytes = await writeModel(parts());
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
    console.log(`${path}: ${bytes.length} bytes`);
  }
}
