import type { LimitsByMod } from "../../../content/config.ts";
import type { Content } from "../../../content/content.ts";
import type { LoadMonitor } from "../../../content/workshop.ts";
import { buildProps } from "../objects/build-props.ts";
import type { BuiltProp, ObjectKind } from "../objects/built-prop.ts";
import { KindFinder } from "../objects/find-kind.ts";
import { scriptRunner } from "../objects/script-runner.ts";
import type { LoadedMap } from "./load-maps.ts";
import type { MapMemo } from "./map-memo.ts";

/** Builds each map's props. Faults go to the map's document. */
export async function loadProps(
  maps: readonly LoadedMap[],
  content: Pick<Content, "mods" | "archetypes" | "scenes">,
  kinds: readonly ObjectKind[],
  rules: LimitsByMod,
  monitor: LoadMonitor,
  memo?: MapMemo,
): Promise<Map<LoadedMap, BuiltProp[]>> {
  const runScripts = scriptRunner(content.mods, rules, monitor);
  const scenes = content.scenes.map(({ scene }) => scene);
  const built = new Map<LoadedMap, BuiltProp[]>();
  for (const mod of content.mods) {
    let finder: KindFinder | undefined;
    for (const map of maps) {
      const { file, ground } = map;
      if (map.mod.id !== mod.id || !ground || file.props.length === 0) continue;
      finder ??= new KindFinder(mod, kinds, content.archetypes);
      const { entities } = rules.modLimits[mod.id] ?? rules.limits;
      if (file.props.length <= entities) {
        const tools = { mod: mod.id, kinds: finder, runScripts, scenes, memo: memo?.buildsOf(map) };
        built.set(map, await buildProps(file, ground, tools));
        continue;
      }
      const message = `this map has ${file.props.length} props, and its mod may have ${entities} entities`;
      const hint = "remove some, or raise entities under [limits] in server.toml";
      file.node.child("props").report({ code: "map-too-large", message, hint }, "key");
    }
  }
  return built;
}
