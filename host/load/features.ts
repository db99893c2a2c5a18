// The only file of the loader that names a feature.
import type { LoadStep } from "../content/loading/load-step.ts";
import { patchesStep } from "../content/patches/patches-step.ts";
import { componentsStep } from "../features/components/load.ts";
import { effectsStep } from "../features/effects/load.ts";
import { eventsStep } from "../features/events/load.ts";
import { grantJobs, grantsStep } from "../features/grants/load.ts";
import { mapJobs, mapsStep } from "../features/maps/load.ts";
import { servicesStep } from "../features/services/load.ts";
import { spawnersStep } from "../features/spawners/load.ts";
import { worldsStep } from "../features/worlds/load.ts";

export { asksOf } from "../features/grants/load.ts";

/** In order: a step may use what the steps before it have built. */
export const STEPS: readonly LoadStep[] = [
  patchesStep,
  componentsStep,
  mapsStep,
  worldsStep,
  spawnersStep,
  eventsStep,
  effectsStep,
  grantsStep,
  servicesStep,
];

export const TABLES = STEPS.flatMap((step) => step.tables ?? []);

export const FEATURE_JOBS = { ...mapJobs, ...grantJobs };
