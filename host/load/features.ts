// The only file of the loader that names a feature.
import type { LoadStep } from "../content/loading/load-step.ts";
import { componentsStep } from "../features/components/load.ts";
import { mapJobs, mapsStep } from "../features/maps/load.ts";
import { spawnerJobs, spawnersStep } from "../features/spawners/load.ts";
import { worldsStep } from "../features/worlds/load.ts";

/** In order: a step may use what the steps before it have built. */
export const STEPS: readonly LoadStep[] = [componentsStep, mapsStep, worldsStep, spawnersStep];

export const TABLES = STEPS.flatMap((step) => step.tables ?? []);

export const FEATURE_JOBS = { ...mapJobs, ...spawnerJobs };
