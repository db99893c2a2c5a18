// `node scripts/run.js NAME.ts ARGS...` is `node scripts/NAME.ts ARGS...` on any Node.
import { importSource } from "./import-source.js";

await importSource(process.argv.splice(2, 1)[0]);
