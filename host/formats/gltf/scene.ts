import type { Diagnostic, Fault } from "../diagnostic.ts";
import type { Bounds, Quat, Vec3 } from "../vectors.ts";

/** What the host needs of a glTF file's default scene: its nodes and their triangles, as plain data. */
export interface Scene {
  /** Depth first, so a parent comes before its children and a subtree is a run of neighbours. */
  readonly nodes: readonly SceneNode[];
  readonly meshes: readonly TriangleMesh[];
  /** The scene-space bounds of the stored vertices, under node transforms alone. Null if there is no geometry. */
  readonly bounds: Bounds | null;
  /** `bounds` with rest pose, default morphs and GPU instances applied. Hidden nodes count, since a script can show them. */
  readonly drawnBounds: Bounds | null;
  /** A mesh's triangles count once for each node that uses it, however many GPU instances the node has. */
  readonly triangles: number;
  readonly animations: readonly { readonly name: string; readonly seconds: number }[];
}

export interface SceneNode {
  /** Exactly as the file spells it; "" when it has none. */
  readonly name: string;
  /** An index into `Scene.nodes`, or -1 at the top. */
  readonly parent: number;
  /** The node's index in the file. Peers address parts by it, because three.js renames nodes. */
  readonly fileIndex: number;
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
  /** False when the file hides it, and with it its children. A hidden node still collides. */
  readonly visible: boolean;
  /** Only for a skinned mesh, which moves with this node (-1 for the root) and not with its own. */
  readonly skeleton?: number;
  /** An index into `Scene.meshes`, or -1 when the node has no triangles. */
  readonly mesh: number;
}

/** At least one triangle, all finite, in its node's space, with rest pose and GPU instances already applied. */
export interface TriangleMesh {
  readonly positions: Float32Array;
  readonly indices: Uint32Array;
}

/** Why a file that a scene refers to cannot be read. */
interface UnreadableFile extends Fault {
  /** True if the file does not exist. For a texture, that is only a warning. */
  readonly missing: boolean;
}

export interface SceneSource {
  /** The scene's path as diagnostics should show it. */
  readonly file: string;
  readonly bytes: Uint8Array;
  /** Reads a file that the scene refers to. `path` is decoded, and relative to the scene's folder. */
  readReferenced(path: string): { readonly path: string; readonly bytes: Uint8Array } | UnreadableFile;
}

export interface SceneReading {
  /** Null when there is an error among the diagnostics. */
  readonly scene: Scene | null;
  /** Each external `uri`, exactly as the file spells it, with the `path` that `readReferenced` answered. */
  readonly references: readonly (readonly [uri: string, path: string])[];
  readonly diagnostics: readonly Diagnostic[];
}
