import type { LimitsByMod } from "../../../content/config.ts";
import type { Archetype, Content, GameMap, SceneAsset } from "../../../content/content.ts";
import { groundOf } from "../../../content/ground/ground.ts";
import type { Loader } from "../../../content/loading/load-step.ts";
import type { JobRefusal, LoadRequest } from "../../../content/loading/request.ts";
import { promoteDependencyWarnings } from "../../../content/order/loadable-mods.ts";
import type { Diagnostic } from "../../../formats/diagnostic.ts";
import type { BlockSet } from "../file/map-file.ts";
import type { BuiltProp, ObjectKind } from "../objects/built-prop.ts";
import { KindFinder } from "../objects/find-kind.ts";
import { scriptRunner } from "../objects/script-runner.ts";
import { type ObjectViews, viewProps } from "../objects/view-props.ts";
import type { Readiness } from "../readiness/readiness.ts";
import { mapsState } from "./maps-state.ts";

export interface PreviewRequest extends LoadRequest {
  /** Text to use instead of the chosen map's file. A glTF map keeps the scene that the file on disk names. */
  readonly text?: string | undefined;
  /** Whether to run the objects' views, and send the bytes of the scenes too. */
  readonly views?: boolean | undefined;
  /** Whether to run the ready-to-play check, whose faults join the diagnostics; "drawn" adds its picture. */
  readonly ready?: boolean | "drawn" | undefined;
}

interface Placeable {
  /** The name to write as a prop's `kind`. */
  readonly written: string;
  /** Whether it belongs to a mod that the map's mod only wants. */
  readonly isUnneeded: boolean;
}

/** The chosen map as far as it can be built, whether or not a session would open on it. */
export interface MapPreview {
  /** Its file, as diagnostics name it. */
  readonly file: string;
  /** Null when its cells or its scene cannot be read. */
  readonly map: Omit<GameMap, "props"> | null;
  /** The props that their kinds accept, in the file's order. */
  readonly props: readonly BuiltProp[];
  readonly blockSets: readonly BlockSet[];
  /** The objects and the archetypes that it can place. */
  readonly kinds: readonly (ObjectKind & Placeable)[];
  readonly archetypes: readonly (Archetype & Placeable)[];
  /** Indexed as archetypes and a glTF map's ground name them. */
  readonly scenes: readonly SceneAsset[];
  /** The objects' views. Null unless the request asked for them. */
  readonly views: ObjectViews | null;
  /** Null unless it was asked for and the map has no other error. */
  readonly readiness: Readiness | null;
  /** With `views`: the scenes' files, and those that they refer to, by hash. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** The diagnostics of the whole workshop. The map's own are those with its `file`. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Builds the chosen map. Returns a `JobRefusal` if no map file is chosen, or if its mod cannot load. */
export async function previewMap(request: PreviewRequest, loader: Loader): Promise<MapPreview | JobRefusal> {
  const { monitor } = loader;
  const { state, diagnostics } = await loader.load({ ...request, mapText: request.text });
  const { chosen, props, kinds, notAMap } = state.get(mapsState);
  if (!chosen) return { diagnostics: notAMap ? [notAMap] : diagnostics };
  const { content, map, rules, unneeded } = chosen;
  const { mods, scenes } = content;
  const mod = mods.find(({ id }) => id === map.mod.id) ?? { id: map.mod.id, dependencies: [] };
  const finder = new KindFinder(mod, kinds, content.archetypes);
  const placeable = <Kind extends ObjectKind | Archetype>(all: readonly Kind[]) =>
    all.flatMap((kind) => {
      const written = finder.nameOf(kind);
      return written === undefined ? [] : [{ ...kind, written, isUnneeded: unneeded.faultOf(written) !== undefined }];
    });
  const runScripts = scriptRunner(mods, rules, monitor);
  const hashes = scenes.flatMap(({ hash, references }) => [hash, ...references.map(([, target]) => target)]);
  const wanted = new Set(request.views ? hashes : []);
  const { document } = map.file.node;
  const known = document.diagnostics.length;
  let readiness: Readiness | null = null;
  if (request.ready && map.ground && !document.hasErrors) {
    const { checkReadiness } = await import("../readiness/check-readiness.ts");
    const subject = { ...map, ground: map.ground, props, kinds, scenes: scenes.map(({ scene }) => scene) };
    // Each tile reports progress, so that the check of a large map is not mistaken for a hang.
    readiness = await checkReadiness(subject, request.ready === "drawn", () => monitor.nowReading(null));
  }
  return {
    file: map.path,
    map: map.ground && content.map,
    ...{ props, scenes, readiness, blockSets: chosen.blockSets },
    diagnostics: promoteDependencyWarnings([...diagnostics, ...document.diagnostics.slice(known)]),
    kinds: placeable(kinds),
    archetypes: placeable(content.archetypes),
    views: request.views && map.ground ? await viewProps(props, map.ground, { runScripts, mods, scenes }) : null,
    files: new Map([...chosen.files].filter(([hash]) => wanted.has(hash))),
  };
}

/** The views of a running session's props. It reads no file, since the workshop may have changed since the start. */
export function viewContent({ content, rules }: ViewRequest, { monitor }: Loader): Promise<ObjectViews> {
  const { mods, scenes, archetypes, map } = content;
  const props = map.props.map((prop) => ({ ...prop, archetype: archetypes[prop.archetype] as Archetype }));
  const ground = groundOf(
    map.ground,
    scenes.map(({ scene }) => scene),
  );
  return viewProps(props, ground, { runScripts: scriptRunner(mods, rules, monitor), mods, scenes });
}

interface ViewRequest {
  readonly content: Content;
  readonly rules: LimitsByMod;
}
