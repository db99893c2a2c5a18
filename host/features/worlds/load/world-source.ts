import type { Json } from "../../../../sdk/json.ts";
import type { PackedGround } from "../../../content/ground/baked-level.ts";
import type { Diagnostic } from "../../../formats/diagnostic.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import type { DeclaredWorld } from "../declare.ts";
import type { LevelObject } from "./read-objects.ts";

/** A declared world with every level read. Its objects have not been built yet, because that needs the scripts. */
export interface WorldSource {
  readonly declared: DeclaredWorld;
  readonly levels: readonly LevelSource[];
  /** An error among these refuses the world, but its mod still loads. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface LevelSource {
  /** The path within the mod of the file that holds it. */
  readonly path: string;
  readonly ground: PackedGround;
  /** Baked for peers. */
  readonly peerFile: Uint8Array;
  /** The objects whose kind the manifest names. */
  readonly objects: readonly LevelObject[];
  readonly neighbours: readonly string[];
  readonly fields: Readonly<Record<string, Json>>;
  /** The fallback spawn point: ground nearest to y = 0, close to the level's centre. Null if there is no ground. */
  readonly middle: Vec3 | null;
}

/** A mod's worlds, in `ModAssets.state`. */
export const worldSources = (): WorldSource[] => [];
