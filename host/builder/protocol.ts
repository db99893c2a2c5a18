// What the map builder's page and its server say to each other, as JSON. Both come from one build, so it has no version.
import type { MapObjectField } from "../../sdk/map-objects/controls.ts";
import type { MapObjectTraits } from "../../sdk/map-objects/declaration.ts";
import type { SceneAsset } from "../content/content.ts";
import type { ViewItem } from "../content/props.ts";
import type { BlockSet, MapVersion } from "../features/maps/file/map-file.ts";
import type { Diagnostic, Fault } from "../formats/diagnostic.ts";
import type { Bounds } from "../formats/vectors.ts";

/** Each is relative to the page. A refusal is a `BuilderRefusal`. */
export interface BuilderRoutes {
  open: { request: null; answer: Opened };
  read: { request: null; answer: MapVersion };
  preview: { request: { text: string }; answer: Preview };
  check: { request: { text: string }; answer: CheckResult };
  save: { request: MapVersion; answer: MapVersion };
}

export interface BuilderRefusal {
  readonly refused: Fault;
}

export interface Opened extends MapVersion {
  readonly name: string;
  readonly file: string;
  readonly kinds: readonly PaletteKind[];
  readonly blockSets: readonly BlockSet[];
}

/** The keys of a map that hold what can be placed. */
export type Group = "props" | "spawns" | "markers";

/** Something to place. `kind` is what a new entry calls it. */
export interface PaletteKind extends MapObjectTraits {
  readonly form: "object" | "shape" | "archetype" | "spawn" | "marker" | "unknown";
  /** What else an entry may call it. */
  readonly aliases: readonly string[];
  /** A shape's are keys of the entry itself; an object's are under `fields`. */
  readonly fields: readonly MapObjectField[];
  /** True if the map's mod does not depend on this kind's mod. The palette then leaves the kind out. */
  readonly isUnneeded?: boolean;
}

export interface Preview {
  readonly problems: readonly MapProblem[];
  /** By item: `props/lamp`. A prop with a fault has none. */
  readonly looks: readonly (readonly [item: string, look: ItemLook])[];
  readonly views: readonly (readonly ViewItem[])[];
  /** Their files are at `content/<hash>`. */
  readonly scenes: readonly Omit<SceneAsset, "scene">[];
  /** A glTF map's own scene, by its hash. */
  readonly ground: string | null;
}

export interface ItemLook {
  /** In the prop's own frame. */
  readonly bounds: Bounds;
  /** An index into `views`. */
  readonly view: number;
  /** If true, it rests on the ground by the bottom of its bounds, not by its origin. */
  readonly isCentred: boolean;
}

export interface MapProblem extends Pick<Diagnostic, "severity" | "message" | "hint"> {
  /** `props/lamp`, `markers/goal` or `spawns/0`. */
  readonly item: string | null;
  /** A spot to mark. */
  readonly at: readonly [x: number, z: number] | null;
}

/** The ready-to-play check's result. */
export interface CheckResult {
  readonly summary: string;
  readonly problems: readonly MapProblem[];
}
