import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { writeModel } from "./kit.ts";
import { MODELS } from "./models.ts";

for (const [path, parts] of Object.entries(MODELS)) {
  const bytes = await writeModel(parts());
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
  console.log(`${path}: ${bytes.length} bytes`);
}
