import { init as loadRecast } from "recast-navigation";
import { type Vec3, vec } from "../../../../sdk/vectors.ts";
import type { Place } from "../../../content/content.ts";
import { addTo } from "../../../formats/multimap.ts";
import { quote } from "../../../formats/wording.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import { loadPhysics } from "../../../physics/physics.ts";
import type { BuiltProp } from "../objects/built-prop.ts";
import { drawMap } from "./draw-map.ts";
import { Navmesh, type WalkableArea } from "./navmesh.ts";
import { goalsOf, propAround, startOf } from "./places.ts";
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

  const reaches = new Map<Reach, number[]>();
  for (const [index, { position }] of spawns.entries()) {
    const start = startOf(position, solids, navmesh);
    if (typeof start === "string") {
      const hint = file.spawns.length > 0 ? "move it to open ground" : 'add "spawns": [[x, z]] on open ground';
      const message = `${nameSpawn(map, index)} ${start}`;
      failures.push({ code: "blocked-spawn", message, hint, prop: null, spawns: [index], position });
      continue;
    }
    const reach = [...reaches.keys()].find((known) => known.isSharedWith(start)) ?? new Reach(navmesh, start);
    addTo(reaches, reach, index);
  }

  const objects = props.filter(({ approachPoint }) => approachPoint !== null);
  for (const prop of objects) {
    const goals = goalsOf(prop, solids, navmesh);
    const from = [...reaches].flatMap(([reach, own]) => (reach.includesAny(goals) ? [] : own)).sort((a, b) => a - b);
    if (from.length > 0) failures.push(unreachable(prop, from, goals.length > 0, map, solids));
  }

  for (const { code, message, hint, prop, spawns } of failures) {
    if (prop === null) (file.spawns[spawns[0] ?? 0]?.node ?? file.node).report({ code, message, hint });
    else file.node.child("props").child(prop).report({ code, message, hint }, "key");
  }
  const all = [...reaches.keys()];
  const isReached = (area: WalkableArea) => all.length > 0 && all.every((reach) => reach.includesAny([area]));
  const image = isDrawn ? drawMap(map, { solids, navmesh, failures, isReached }) : null;
  return { objects: objects.length, spawns: spawns.length, failures, image };
}

function unreachable(
  prop: BuiltProp,
  from: number[],
  hasRoom: boolean,
  map: CheckedMap,
  solids: Solids,
): ReadinessFailure {
  const { key, approachPoint, position } = prop;
  const failure = (fault: string, remedy: string): ReadinessFailure => ({
    code: "unreachable",
    message: `the prop ${quote(key)}: ${fault}`,
    hint: `${remedy}; if it is only scenery, have its build return approachPoint: null`,
    ...{ prop: key, spawns: from, position: approachPoint ?? position },
  });
  const place = approachPoint ? `its approach point ${show(approachPoint)}` : "any side of it";
  const around = approachPoint ? propAround(approachPoint, solids) : undefined;
  if (around === key) return failure(`${place} is in its own collider`, "move the approachPoint further out");
  if (around !== undefined) return failure(`${place} is inside the prop ${quote(around)}`, "move one of the two");
  if (!hasRoom)
    return failure(`a character has no room to stand at ${place}`, "move it, or clear and level the ground there");
  const named = from.slice(0, MOST_NAMED).map((index) => nameSpawn(map, index));
  if (from.length > MOST_NAMED) named.push(`${from.length - MOST_NAMED} more`);
  const starts = from.length > 1 && from.length === map.spawns.length ? "any spawn point" : named.join(" or ");
  return failure(
    `no character can walk to ${place} from ${starts}`,
    `open a way 1 m wide with no step over ${CHARACTER.stepHeight} m`,
  );
}

function nameSpawn({ file, spawns }: CheckedMap, index: number): string {
  const name = file.spawns.length > 0 ? `spawns[${index}]` : "the default spawn point";
  return `${name} at ${show((spawns[index] as Place).position)}`;
}

function show(position: Vec3): string {
  return `[${position.map((value) => Math.round(value * 100) / 100).join(", ")}]`;
}
