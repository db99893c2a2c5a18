import type { MapCheck } from "../../features/maps/load/check-map.ts";
import type { CheckResult, MapProblem } from "../protocol.ts";
import { locateProblems } from "./describe-preview.ts";

/** The ready-to-play check's result, with each failure tied to its item and its spot. */
export function describeCheck({ readiness, diagnostics, file }: MapCheck, text: string): CheckResult {
  if (!readiness) return { summary: "The map cannot be checked.", problems: locateProblems(diagnostics, file, text) };
  const { failures, objects } = readiness;
  const problems = failures.map(({ message, hint, prop, spawns: [spawn], position: [x, , z] }): MapProblem => {
    return { severity: "error", message, hint, item: prop === null ? `spawns/${spawn}` : `props/${prop}`, at: [x, z] };
  });
  const count = failures.length;
  if (count > 0) return { summary: `No: ${count === 1 ? "1 place" : `${count} places`} to mend.`, problems };
  const walks = objects > 0 ? `, and can walk to ${objects === 1 ? "the object" : `all ${objects} objects`}` : "";
  return { summary: `Yes: players have room at every spawn point${walks}.`, problems };
}
