import type { Light } from "../../sdk/effect-settings.ts";
import type { MapPlace } from "../../sdk/map.ts";
import type { ColliderShape } from "../../sdk/map-objects/shapes.ts";
import type { Scene } from "../formats/gltf/scene.ts";
import type { Bounds, Quat, Vec3 } from "../formats/vectors.ts";
import type { TerrainGrid } from "./ground/terrain.ts";
import type { WorldLayout } from "./ground/world-layout.ts";
import type { MapProp } from "./props.ts";

/**
 * Everything a session needs of its enabled mods: checked, immutable, and plain enough to cross a process. A feature
 * adds its own fields to this interface, and to `Mod`, with `declare module`.
 */
export interface Content {
  /** In load order. */
  readonly mods: readonly Mod[];
  /** In load order, then in their manifest's order; then those derived from map objects and props. */
  readonly archetypes: readonly Archetype[];
  /** Each file once, however many archetypes use it. */
  readonly scenes: readonly SceneAsset[];
  /** The id of the one enabled mod with the gamemode role. */
  readonly gamemode: string;
  readonly map: GameMap;
}

export interface Mod extends ModListing {
  /** The mod's folder as diagnostics show it. It is not sent to peers. */
  readonly folder: string;
  /** The enabled mods among its `[needs]` and `[wants]`: those whose archetypes it may spawn. */
  readonly dependencies: readonly string[];
  /** Those of `dependencies` that it cannot load without. */
  readonly needs: readonly string[];
  readonly script: Script | null;
  /** Covers the data that only the host reads, if it has any; see `withHostData`. It is not sent to peers. */
  readonly hostDataHash?: string;
  /** The hash of each mod that patches its archetypes or settings, by id, so that a reload sees it change with them. */
  readonly patchedBy?: Readonly<Record<string, string>>;
  /** Paths within the mod, each among `files`. */
  readonly sounds: readonly string[];
  /** Paths of the HUD's pictures, each among `files`. */
  readonly images: readonly string[];
  /** `key` is in lower case, as docs/mod-toml.md lists them; `label` is the id unless the manifest gives one. */
  readonly actions: readonly { readonly id: string; readonly key: string; readonly label: string }[];
  /** `name` is what players type after the slash: the id, unless server.toml remaps it. */
  readonly commands: readonly { readonly id: string; readonly name: string; readonly help: string }[];
  /** Each `[settings]` entry's value: server.toml's, else the last patch's, else the default. */
  readonly settings: Readonly<Record<string, boolean | number | string>>;
}

/** What peers are told of a mod. */
export interface ModListing {
  readonly id: string;
  readonly version: string;
  /** A hash of the paths and hashes of `files`. */
  readonly hash: string;
  /** The files that peers need, sorted by path. Never a script or server-only data. */
  readonly files: readonly ModFile[];
}

export interface ModFile {
  /** Within the mod, with forward slashes, in Unicode's NFC. */
  readonly path: string;
  /** SHA-256 in hex of the bytes as served: for text, UTF-8 with LF and no BOM. */
  readonly hash: string;
  readonly size: number;
  /** Marks a world's source file. It counts for the mod's hash but is never served: peers get the baked levels. */
  readonly baked?: true;
}

export interface Script {
  /** A CommonJS bundle whose only `require` is of "modyard/sdk". */
  readonly code: string;
  /** Its source map as JSON. `sources` are paths from the workshop: `author/mod/server.ts`. */
  readonly sourceMap: string;
  /** The ids of the other mods whose libraries it has code of. Absent if there are none. */
  readonly libraries?: readonly string[];
  /** Where in `code` each export is declared. Absent if the exports cannot be found without running the script. */
  readonly hooks?: Readonly<Record<string, { readonly line: number; readonly column: number }>>;
}

/** 0xRRGGBBAA, unsigned. */
export type Rgba = number;

export function rgbaHex(color: Rgba): string {
  return `#${color.toString(16).padStart(8, "0")}`;
}

export interface Archetype {
  /** In full: `author:mod/archetype/<id>`. */
  readonly name: string;
  /** The id of the mod that declares it. */
  readonly mod: string;
  /** Set on the archetype of a single prop: the index of the archetype of the prop's kind. See `variantName`. */
  readonly family?: number;
  /** If it extends another archetype: the index of that one, then of the one that it extends, and so on. */
  readonly bases?: readonly number[];
  /** The animations that its base or its unpatched model has, and its own form lacks. Playing one shows nothing. */
  readonly lostAnimations?: readonly string[];
  /** The mod whose patch has made its instances costlier. That mod is charged for them, in place of their owners. */
  readonly payer?: string;
  /** With `payer`: what the archetype is without other mods' patches. */
  readonly unpatched?: Partial<Archetype>;
  /** `mod` is the last mod that set a key of it, whose share of a peer's lights it takes. */
  readonly light?: { readonly mod: string; readonly value: Light };
  readonly form: Form;
  readonly replication: "static" | "dynamic" | "high-frequency";
  readonly interact: boolean;
  readonly contact: boolean;
  readonly solid: boolean;
  readonly visible: boolean;
  readonly body: "scripted" | "dynamic";
  /** In kilograms; null leaves it to the volume. */
  readonly mass: number | null;
  readonly friction: number;
  readonly restitution: number;
}

export type Form =
  | { readonly kind: "shape"; readonly shape: Shape; readonly color: Rgba }
  /** `scene` is an index into `Content.scenes`. `color` tints the model, as an entity's own colour does. */
  | {
      readonly kind: "scene";
      readonly scene: number;
      readonly collider: "mesh" | "hull" | "box" | "sphere";
      readonly color?: Rgba;
    }
  /** The colliders of a map object. The object's view says how it is drawn. */
  | { readonly kind: "compound"; readonly pieces: readonly CollisionPiece[]; readonly bounds: Bounds };

export interface CollisionPiece {
  readonly shape: Shape;
  readonly offset: Vec3;
  readonly rotation: Quat;
}

/** Centred on the entity, with the axis along y. Sizes are full extents; a capsule's `length` is its straight part. */
export type Shape = ColliderShape;

export interface SceneAsset {
  /** The hash of the .glb or .gltf file. */
  readonly hash: string;
  /** Each external `uri` as the file spells it, with the hash of what it names. A missing texture has no entry. */
  readonly references: readonly (readonly [uri: string, hash: string])[];
  readonly scene: Scene;
}

export interface GameMap {
  /** In full: `author:mod/map/<name>`. */
  readonly name: string;
  readonly ground: MapGround;
  /** At least one. */
  readonly spawns: readonly Place[];
  readonly markers: readonly (Place & { readonly name: string })[];
  /** In a world of levels, these are not placed. They are the templates for the levels' objects. */
  readonly props: readonly MapProp[];
}

export type MapGround =
  /** Endless, with its top at y = 0. */
  | { readonly kind: "flat"; readonly color: Rgba }
  | { readonly kind: "terrain"; readonly grid: TerrainGrid }
  /** `scene` is an index into `Content.scenes`. */
  | { readonly kind: "scene"; readonly scene: number }
  | WorldLayout;

export type Place = MapPlace;

/** A key that is equal for two scenes exactly when they were read from the same bytes. */
export function sceneKey({ hash, references }: SceneAsset): string {
  return JSON.stringify([hash, references]);
}

/** Adds the hash of a feature's host-only data to a mod, so that a replay can tell when that data was edited. */
export function withHostData(mod: Mod, hash: string | undefined): Mod {
  return hash === undefined ? mod : { ...mod, hostDataHash: (mod.hostDataHash ?? "") + hash };
}

/** Takes out the costly patches of disabled mods. Otherwise a patch that hangs the simulation would go on doing so. */
export function withoutPatchesOf(content: Content, disabled: readonly string[]): Content {
  const isDisabled = ({ payer }: Archetype): boolean => payer !== undefined && disabled.includes(payer);
  const unpatch = ({ payer: _, unpatched, ...archetype }: Archetype): Archetype => ({ ...archetype, ...unpatched });
  return { ...content, archetypes: content.archetypes.map((each) => (isDisabled(each) ? unpatch(each) : each)) };
}
