import type { Place } from "../../../content/content.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import type { Scene } from "../../../formats/gltf/scene.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import type { MapFile } from "../file/map-file.ts";
import type { BuiltProp, ObjectKind } from "../objects/built-prop.ts";

/** A map with no errors. */
export interface CheckedMap {
  readonly file: MapFile;
  readonly ground: Ground;
  readonly spawns: readonly Place[];
  readonly props: readonly BuiltProp[];
  readonly kinds: readonly ObjectKind[];
  readonly scenes: readonly Scene[];
}

/** What the ready-to-play check found. Each failure is a diagnostic too. */
export interface Readiness {
  /** How many objects a character must be able to walk to. */
  readonly objects: number;
  readonly spawns: number;
  readonly failures: readonly ReadinessFailure[];
  /** A PNG, when it was asked for. */
  readonly image: Uint8Array | null;
}

export interface ReadinessFailure {
  readonly code: "unreachable" | "blocked-spawn";
  readonly message: string;
  readonly hint: string;
  /** Its key in `props`; null when a spawn point is at fault. */
  readonly prop: string | null;
  /** Indices into the map's spawn points: those from which the prop cannot be reached, or the one that is blocked. */
  readonly spawns: readonly number[];
  readonly position: Vec3;
}
