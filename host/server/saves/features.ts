import type { RollbackRules } from "../../checkpoints/rollback/rules.ts";
import { COMPONENT_ROLLBACK } from "../../features/components/rollback.ts";
import { EFFECT_ROLLBACK } from "../../features/effects/rollback.ts";
import { ENVIRONMENT_ROLLBACK } from "../../features/environment/rollback.ts";
import { JOINT_ROLLBACK } from "../../features/joints/rollback.ts";
import { MAP_ROLLBACK } from "../../features/maps/rollback.ts";
import { SPAWNER_ROLLBACK } from "../../features/spawners/rollback.ts";
import { WORLD_ROLLBACK } from "../../features/worlds/rollback.ts";

/** Every feature's part of a rollback. */
export const ROLLBACK_RULES: readonly RollbackRules[] = [
  COMPONENT_ROLLBACK,
  MAP_ROLLBACK,
  WORLD_ROLLBACK,
  SPAWNER_ROLLBACK,
  JOINT_ROLLBACK,
  ENVIRONMENT_ROLLBACK,
  EFFECT_ROLLBACK,
];
