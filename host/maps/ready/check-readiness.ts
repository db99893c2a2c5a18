import { init as loadRecast } from "recast-navigation";
import { type Vec3, vec } from "../../../sdk/vectors.ts";
import type { Place } from "../../content/content.ts";
import { quote } from "../../formats/wording.ts";
import { CHARACTER } from "../../physics/character-size.ts";
import { loadPhysics } from "../../physics/physics.ts";
import { drawMap } from "./draw-map.ts";
import { type Area, Navmesh } from "./navmesh.ts";
import { goalsOf, startOf } from "./places.ts";
import { Reach } from "./reach.ts";
import type { CheckedMap, Readiness, ReadinessFailure } from "./readiness.ts";
import { Solids } from "./solids.ts";
import { TILE_METRES } from "./tiling.ts";

const MOST_SQUARE_METRES = 2100 ** 2;
const MOST_NAMED = 4;

/** Whether a character can walk from each spawn point to every object. What fails is reported in the map's document. */
export async function checkReadiness(map: CheckedMap, isDrawn: boolean, onTile: () => void): Promise<Readiness | null> {
  await Promise.all([loadRecast(), loadPhysics()]);
  const { file, ground, spawns, props } = map;
  const solids = new Solids(ground, props, map.scenes);
  const [width, , depth] = vec.sub(solids.bounds.max, solids.bounds.min);
  if (Math.max(width, TILE_METRES) * Math.max(depth, TILE_METRES) > MOST_SQUARE_METRES) {
    const message = `the map and its props cover ${Math.ceil(width)} by ${Math.ceil(depth)} m, and the ready-to-play check covers at most ${MOST_SQUARE_METRES / 1e6} square km`;
    const hint = "make it smaller, or walk it yourself: a session opens on it all the same";
    return file.node.report({ code: "too-large-to-check", message, hint }) ?? null;
  }
  const navmesh = new Navmesh(solids, onTile);
  const failures: ReadinessFailure[] = [];
  const nameSpawn = (index: number) =>
    `${file.spawns.length > 0 ? `spawns[${index}]` : "the default spawn point"} at ${show((spawns[index] as Place).position)}`;

  const reaches = new Map<Reach, number[]>();
  for (const [index, { position }] of spawns.entries()) {
    const start = startOf(position, solids, navmesh);
    if (typeof start === "string") {
      const hint = file.spawns.length > 0 ? "move it to open ground" : 'add "spawns": [[x, z]] on open ground';
      const message = `${nameSpawn(index)} ${start}`;
      failures.push({ code: "blocked-spawn", message, hint, prop: null, spawns: [index], position });
      continue;
    }
    const reach = [...reaches.keys()].find((known) => known.isSharedWith(start)) ?? new Reach(navmesh, start);
    reaches.set(reach, [...(reaches.get(reach) ?? []), index]);
  }

  const objects = props.filter(({ approachPoint }) => approachPoint !== null);
  for (const prop of objects) {
    const goals = goalsOf(prop, ground, navmesh);
    const from = [...reaches].flatMap(([reach, own]) => (reach.includesAny(goals) ? [] : own)).sort((a, b) => a - b);
    if (from.length === 0) continue;
    const { key, approachPoint } = prop;
    const place = approachPoint ? `its approach point ${show(approachPoint)}` : "any side of it";
    const more = from.length > MOST_NAMED ? ` or ${from.length - MOST_NAMED} more` : "";
    const [fault, remedy] =
      goals.length === 0
        ? [`a character has no room to stand at ${place}`, "move it, or clear and level the ground there"]
        : [
            `no character can walk to ${place} from ${from.slice(0, MOST_NAMED).map(nameSpawn).join(" or ")}${more}`,
            `open a way 1 m wide with no step over ${CHARACTER.stepHeight} m`,
          ];
    const [message, hint] = [
      `the prop ${quote(key)}: ${fault}`,
      `${remedy}; if it is only scenery, have its build return approachPoint: null`,
    ];
    failures.push({
      code: "unreachable",
      message,
      hint,
      prop: key,
      spawns: from,
      position: approachPoint ?? prop.position,
    });
  }

  for (const {
    code,
    message,
    hint,
    prop,
    spawns: [spawn = 0],
  } of failures) {
    if (prop === null) (file.spawns[spawn]?.node ?? file.node).report({ code, message, hint });
    else file.node.child("props").child(prop).report({ code, message, hint }, "key");
  }
  const all = [...reaches.keys()];
  const isReached = (area: Area) => all.length > 0 && all.every((reach) => reach.includesAny([area]));
  const image = isDrawn ? drawMap(map, { solids, navmesh, failures, isReached }) : null;
  return { objects: objects.length, spawns: spawns.length, failures, image };
}

function show(position: Vec3): string {
  return `[${position.map((value) => Math.round(value * 100) / 100).join(", ")}]`;
}
