// `npm run typecheck`: the source that runs on Node, then what runs in a browser.
import { addIsolatedVm, runTsc } from "./dev-tools.ts";

await addIsolatedVm();
const results = ["tsconfig.json", "host/web/tsconfig.json"].map((project) => runTsc(["--project", project]));
if (results.includes(false)) process.exitCode = 1;
