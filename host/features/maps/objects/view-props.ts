import { ONE } from "../../../../sdk/vectors.ts";
import type { Archetype, ModListing, SceneAsset } from "../../../content/content.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import { FAILED_COLOR, type MapProp, type PropViews, type ViewItem } from "../../../content/props.ts";
import { messageOf, quote } from "../../../formats/wording.ts";
import { pieceOf } from "./check-build.ts";
import { checkViewItems, PLAIN_COLOR } from "./check-view.ts";
import { OBJECT_LIMITS } from "./object-limits.ts";
import type { ScriptRunner } from "./script-runner.ts";

export interface ObjectViews extends PropViews {
  /** Warnings about views that failed or logged: one for each kind. */
  readonly warnings: readonly { readonly mod: string; readonly message: string }[];
}

interface ViewTools {
  readonly runScripts: ScriptRunner;
  readonly mods: readonly ModListing[];
  readonly scenes: readonly Pick<SceneAsset, "hash">[];
}

type Prop = Omit<MapProp, "archetype"> & { readonly archetype: Archetype };

/** Runs the view of each object among these props. An object whose view fails is drawn as its bounds. */
export async function viewProps(props: readonly Prop[], ground: Ground, tools: ViewTools): Promise<ObjectViews> {
  const views: ViewItem[][] = [];
  const indices = new Map<string, number>();
  const viewOf = new Map<string, number>();
  const warnings = new Map<string, ObjectViews["warnings"][number]>();
  let room: number = OBJECT_LIMITS.viewItemsPerMap;

  function keep({ key }: Prop, items: ViewItem[]): void {
    const json = JSON.stringify(items);
    if (!indices.has(json)) {
      indices.set(json, views.push(items) - 1);
      room -= items.length;
    }
    viewOf.set(key, indices.get(json) as number);
  }

  const objects = props.flatMap((prop) => (prop.object ? [{ ...prop, ...prop.object, object: prop.object }] : []));
  for (const prop of objects) if (!prop.hasView) keep(prop, collidersOf(prop.archetype));
  const scenes = scenesByMod(tools);
  const asked = objects.filter(({ hasView }) => hasView);
  await tools.runScripts("view", asked, ground, (prop, reply, places) => {
    const warn = (what: string, rest: string): void => {
      const topic = `${prop.mod} ${prop.kind} ${what}`;
      const message = `the view of ${quote(prop.kind)} ${what} for the prop ${quote(prop.key)}${rest}`;
      if (!warnings.has(topic)) warnings.set(topic, { mod: prop.mod, message });
    };
    if (reply.log) warn("logs", `: ${reply.log}`);
    try {
      if ("threw" in reply)
        throw new Error(`${reply.threw.message} (at ${places.show(places.find(reply.threw.stack))})`);
      if (room <= 0) throw new RangeError(`the map's views pass the limit of ${OBJECT_LIMITS.viewItemsPerMap} items`);
      keep(prop, checkViewItems(reply.answer.result, scenes.get(prop.mod) ?? new Map()));
    } catch (error) {
      warn("fails", `, so its bounds are drawn: ${messageOf(error)}`);
      keep(prop, boundsOf(prop.archetype));
    }
  });
  return { views, props: [...viewOf], warnings: [...warnings.values()] };
}

function collidersOf({ form, solid }: Archetype): ViewItem[] {
  const pieces = solid && form.kind === "compound" ? form.pieces : [];
  return pieces.map((piece) => ({ kind: "shape", ...piece, scale: ONE, color: PLAIN_COLOR, glow: false }));
}

function boundsOf({ form }: Archetype): ViewItem[] {
  if (form.kind !== "compound") return [];
  return [{ kind: "shape", ...pieceOf(form.bounds), scale: ONE, color: FAILED_COLOR, glow: false }];
}

function scenesByMod({ mods, scenes }: ViewTools): Map<string, Map<string, string>> {
  const hashes = new Set(scenes.map(({ hash }) => hash));
  const pathsOf = ({ files }: ModListing) =>
    files.flatMap(({ path, hash }) => (hashes.has(hash) ? [[path, hash] as const] : []));
  return new Map(mods.map((mod) => [mod.id, new Map(pathsOf(mod))]));
}
