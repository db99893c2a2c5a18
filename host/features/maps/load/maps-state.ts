import type { LimitsByMod } from "../../../content/config.ts";
import type { Content } from "../../../content/content.ts";
import type { Loaded } from "../../../content/loading/request.ts";
import type { Diagnostic } from "../../../formats/diagnostic.ts";
import type { BlockSet } from "../file/map-file.ts";
import type { BuiltProp, ObjectKind } from "../objects/built-prop.ts";
import type { MapChoice } from "./choose-map.ts";
import type { LoadedMap } from "./load-maps.ts";
import type { UndeclaredDependencies } from "./unneeded-mods.ts";

/** What the maps step finds in one load. Later steps and the map jobs read it. */
interface MapsState {
  /** The session's map. Undefined for the flat one. */
  choice?: MapChoice | undefined;
  /** By mod id, for the mods whose script declares map objects. */
  readonly kindsByMod: Map<string, readonly ObjectKind[]>;
  /** The kinds that the enabled mods declare, in load order. */
  kinds: readonly ObjectKind[];
  /** What `Content.map.props` is made from. A step that supplies the map replaces them. */
  props: readonly BuiltProp[];
  /** The chosen map's file, even if it has errors. */
  chosen?: ChosenMap | undefined;
  /** A step that supplies the map sets this error, for the jobs that work only on a map's file. */
  notAMap?: Diagnostic;
}

interface ChosenMap {
  readonly map: LoadedMap;
  readonly blockSets: readonly BlockSet[];
  readonly unneeded: UndeclaredDependencies;
  /** Without the props, and what is derived from them. */
  readonly content: Omit<Content, "gamemode">;
  readonly files: Loaded["files"];
  readonly rules: LimitsByMod;
}

export const mapsState = (): MapsState => ({ kindsByMod: new Map(), kinds: [], props: [] });
