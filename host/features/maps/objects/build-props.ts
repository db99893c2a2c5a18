import type { Mod } from "../../../content/content.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import type { Scene } from "../../../formats/gltf/scene.ts";
import type { ScriptPlaces } from "../../../sandbox/script-places.ts";
import type { MapFile, PropEntry } from "../file/map-file.ts";
import { type BuildRequest, buildObject, type CheckedAnswers, requestOf } from "./build-objects.ts";
import type { BuiltProp } from "./built-prop.ts";
import type { KindFinder } from "./find-kind.ts";
import { OBJECT_LIMITS } from "./object-limits.ts";
import type { Reply } from "./object-script.ts";
import { buildInstance, buildShape } from "./plain-props.ts";
import { reportProp } from "./prop-pose.ts";
import type { BuildMemo, ScriptRunner } from "./script-runner.ts";

export interface PropTools {
  /** The mod that has the map. */
  readonly mod: Mod["id"];
  readonly kinds: KindFinder;
  readonly runScripts: ScriptRunner;
  /** Indexed as archetypes name them. */
  readonly scenes: readonly Scene[];
  readonly memo?: BuildMemo | undefined;
}

/** Builds the props that their kinds accept, in the file's order. Faults go to the file's document. */
export async function buildProps(file: MapFile, ground: Ground, tools: PropTools): Promise<BuiltProp[]> {
  const built = new Map<PropEntry, BuiltProp | undefined>();
  const requests: BuildRequest[] = [];
  for (const entry of file.props) {
    const kind = tools.kinds.find(entry.kind);
    if (typeof kind === "string") built.set(entry, buildShape(entry, kind, tools.mod, ground));
    else if ("code" in kind) reportProp(entry, ["kind"], kind);
    else if ("form" in kind) built.set(entry, buildInstance(entry, kind, tools.scenes, ground));
    else {
      const request = requestOf(entry, kind, file.seed, ground);
      if (request) requests.push(request);
    }
  }
  let colliders = 0;
  const checked: CheckedAnswers = new Map();
  const take = (request: BuildRequest, reply: Reply, places: ScriptPlaces): void => {
    if (colliders > OBJECT_LIMITS.collidersPerMap) return;
    const prop = buildObject(request, reply, places, checked);
    built.set(request.entry, prop);
    if (prop?.archetype.form.kind === "compound") colliders += prop.archetype.form.pieces.length;
    if (colliders <= OBJECT_LIMITS.collidersPerMap) return;
    const message = `with it the map passes the limit of ${OBJECT_LIMITS.collidersPerMap} colliders`;
    reportProp(request.entry, [], { code: "map-too-large", message, hint: "use fewer props, or simpler colliders" });
  };
  await tools.runScripts("build", requests, ground, take, tools.memo);
  return file.props.flatMap((entry) => built.get(entry) ?? []);
}
