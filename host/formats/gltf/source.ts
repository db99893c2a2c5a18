import type { Diagnostic, Fault } from "../diagnostic.ts";
import type { Scene } from "./scene.ts";

/** Why a file that a scene refers to cannot be had. */
export interface UnreadableFile extends Fault {
  /** True when it merely is not there, which for a texture is only a warning. */
  readonly missing: boolean;
}

export interface SceneSource {
  /** The scene's path as diagnostics should show it. */
  readonly file: string;
  readonly bytes: Uint8Array;
  /** The only way to other files. `path` is decoded, and relative to the scene's folder. */
  readReferenced(path: string): { readonly path: string; readonly bytes: Uint8Array } | UnreadableFile;
}

export interface SceneReading {
  /** Null when there is an error among the diagnostics. */
  readonly scene: Scene | null;
  /** Each external `uri`, exactly as the file spells it, with the `path` that `readReferenced` answered. */
  readonly references: readonly (readonly [uri: string, path: string])[];
  readonly diagnostics: readonly Diagnostic[];
}
