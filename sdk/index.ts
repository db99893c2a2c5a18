export type { PlayerInput } from "./abi.ts";
export type {
  ArchetypeName,
  ComponentName,
  ComponentValues,
  Declarations,
  EntityData,
  ModApis,
  State,
} from "./declarations.ts";
export type { EmitOptions, Light } from "./effect-settings.ts";
export { emit } from "./effects.ts";
export { Entity } from "./entity.ts";
export type { FindOptions, SpawnOptions } from "./entity-options.ts";
export { environment } from "./environment.ts";
export type { Environment, EnvironmentChange } from "./environment-types.ts";
export type * from "./events.ts";
export type { CreatureOrigin } from "./fields.ts";
export type { FormValues } from "./forms.ts";
export { type JointOptions, joints } from "./joints.ts";
export type { Json } from "./json.ts";
export type { Level } from "./level.ts";
export { levels } from "./levels.ts";
export { type MapPlace, map } from "./map.ts";
export * from "./map-objects/index.ts";
export { mods, signals } from "./mods.ts";
export { findPath } from "./navigation.ts";
export type { Part } from "./part.ts";
export type { MoveOptions } from "./placed-entity.ts";
export { type Camera, Player, say } from "./player.ts";
export { type AfterEvent, type BeforeEvent, type EventOutcome, events } from "./proposals.ts";
export { overlap, type RayHit, raycast, type Thing } from "./queries.ts";
export { settings } from "./settings.ts";
export { playSound, type SoundOptions } from "./sounds.ts";
export { state } from "./state.ts";
export { storage } from "./storage.ts";
export { timers } from "./timers.ts";
export type { Hud, Panel, UiItem } from "./ui.ts";
export { type Quat, type Vec3, vec } from "./vectors.ts";
