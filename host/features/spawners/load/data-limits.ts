import { MOST_FAULTS_PER_FILE } from "../../../formats/fault-log.ts";

/** What spawn data may hold. docs/spawn-data.md states each. */
export const DATA_LIMITS = {
  bytesPerMod: 8 * 2 ** 20,
  bytesPerSession: 32 * 2 ** 20,
  entriesPerMod: 20_000,
  entriesPerSession: 100_000,
  pathLength: 200,
  rulesPerSpawner: 256,
  conditionParts: 128,
  durationTicks: 2 ** 32 - 1,
  faultsPerMod: MOST_FAULTS_PER_FILE,
} as const;
