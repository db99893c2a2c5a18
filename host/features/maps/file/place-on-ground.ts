import type { Place } from "../../../content/content.ts";
import { type Ground, Terrain } from "../../../content/ground/terrain.ts";
import type { JsonNode } from "../../../formats/json-node.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import { quote } from "../../../formats/wording.ts";
import type { MapFile, MapPosition } from "./map-file.ts";

/** In metres. A player who stands on a cell's edge is placed on the higher side. */
const PLAYER_RADIUS = 0.3;

/** A position with its height. Where `[x, z]` has no ground under it, that is reported at `node`. */
export function placeOnGround(ground: Ground, position: MapPosition, node: JsonNode): Vec3 | undefined {
  if (position.length === 3) return position;
  const [x, z] = position;
  const y = ground.heightAt(x, z);
  if (y !== null) return [x, y, z];
  const reach =
    ground instanceof Terrain ? `; the map reaches ${-ground.xOf(0)} m along x and ${-ground.zOf(0)} m along z` : "";
  return node.report({
    code: "off-map",
    message: `${quote(node.name)} has no ground under [${x}, ${z}]`,
    hint: `move it onto the ground, or hold it at a height with [x, y, z]${reach}`,
  });
}

/** The map's spawn points, or the dry ground nearest its middle. It is empty only when a fault was reported. */
export function placeSpawns({ spawns, node }: MapFile, ground: Ground): Place[] {
  const places = spawns.flatMap(({ position, yaw, node }): Place[] => {
    const placed = placeOnGround(ground, position, node);
    if (!placed) return [];
    const [x, , z] = placed;
    if (position.length === 3 && ground.heightAt(x, z) === null) {
      const message = `${quote(node.name)} has no ground under it, so players will fall unless something else is there`;
      node.report({ severity: "warning", code: "off-map", message, hint: "move it over the ground" });
    }
    return [{ position: position.length === 2 ? liftOverEdges(ground, placed) : placed, yaw }];
  });
  if (spawns.length > 0 || !(ground instanceof Terrain)) return places;
  const middle = findMiddle(ground);
  if (middle) return [{ position: liftOverEdges(ground, middle), yaw: 0 }];
  const message = "every cell is a hole, so players have nowhere to start";
  return node.child("cells").report({ code: "off-map", message, hint: 'add ground, or "spawns"' }, "key") ?? [];
}

export function placeMarkers({ markers }: MapFile, ground: Ground): (Place & { name: string })[] {
  return markers.flatMap(({ name, position, yaw, node }) => {
    const placed = placeOnGround(ground, position, node);
    return placed ? [{ name, position: placed, yaw }] : [];
  });
}

function liftOverEdges(ground: Ground, [x, y, z]: Vec3): Vec3 {
  if (!(ground instanceof Terrain)) return [x, y, z];
  const around = [-PLAYER_RADIUS, PLAYER_RADIUS];
  return [x, Math.max(y, ...around.flatMap((dx) => around.map((dz) => ground.heightAt(x + dx, z + dz) ?? y))), z];
}

function findMiddle(terrain: Terrain): Vec3 | undefined {
  const y = terrain.heightAt(0, 0);
  if (y !== null && terrain.waterAt(0, 0) === null) return [0, y, 0];
  const { columns, cells, levels } = terrain.grid;
  let [best, least]: [Vec3 | undefined, number] = [undefined, Infinity];
  for (let cell = 0; cell < cells.length; cell++) {
    if (!cells[cell]) continue;
    const [x, z] = [terrain.xOf((cell % columns) + 0.5), terrain.zOf(Math.floor(cell / columns) + 0.5)];
    const cost = x * x + z * z + (terrain.isWet(cell) ? 1e9 : 0);
    if (cost < least) [best, least] = [[x, terrain.yOf(levels[cell] as number), z], cost];
  }
  return best;
}
