import { setTimeout as sleep } from "node:timers/promises";
import { load } from "../../../host/load/load.ts";
import { TIMESTAMP_STEP_MS } from "../../../host/runtime/cache-files.ts";
import { summarize } from "./measure.ts";
import { checkQuiet } from "./stage.ts";

/** Times whole loads, each with an empty cache folder. `check` is given each one's content, and throws if it is wrong. */
export async function timeColdLoads(request, runs: number, check) {
  // The load of newer files is not cached, and writing the cache is part of the work.
  await sleep(TIMESTAMP_STEP_MS);
  const times = [];
  for (let run = 0; run < runs; run++) {
    process.env.MODYARD_CACHE = `${request.workshop}.cache-${run}`;
    const began = performance.now();
    const { content, diagnostics } = await load(request);
    times.push(performance.now() - began);
    checkQuiet([], diagnostics);
    check(content);
  }
  return { ms: summarize(times) };
}
