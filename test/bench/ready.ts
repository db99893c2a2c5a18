// The ready-to-play check on large maps of hills and lakes: npm run bench -- ready
import { Terrain } from "../../host/content/ground/terrain.ts";
import { placeSpawns } from "../../host/features/maps/file/place-on-ground.ts";
import { readMap } from "../../host/features/maps/file/read-map.ts";
import { buildShape } from "../../host/features/maps/objects/plain-props.ts";
import { checkReadiness } from "../../host/features/maps/readiness/check-readiness.ts";

const BLOCKS = [{ id: "modyard:greybox", blocks: [{ id: "grass", color: 0x6aa84fff }] }];

for (const side of [64, 256, 1024]) {
  const level = (x, z) => Math.round(4 + 2 * Math.sin(x / 9) + 2 * Math.cos(z / 13));
  const heights = Array.from({ length: side }, (_, z) => Array.from({ length: side }, (_, x) => level(x, z)).join(""));
  const far = side / 2 - 4;
  const props = { goal: { kind: "box", position: [far, far] } };
  const text = {
    legend: { g: "grass" },
    cells: Array(side).fill("g".repeat(side)),
    heights,
    water: 2,
    spawns: [[-far, -far]],
    props,
  };
  for (const isDrawn of [false, true]) {
    const file = readMap("hills.json", JSON.stringify(text), BLOCKS);
    const ground = new Terrain(file.terrain);
    const built = file.props.map((entry) => ({ ...buildShape(entry, "box", "a:b", ground), approachPoint: undefined }));
    const map = { file, ground, spawns: placeSpawns(file, ground), props: built, kinds: [], scenes: [] };
    const [start, tiles] = [process.cpuUsage(), []];
    const { failures } = await checkReadiness(map, isDrawn, () => tiles.push(null));
    const { user, system } = process.cpuUsage(start);
    const what = isDrawn ? "with its picture" : "corner to corner";
    console.log(
      `${side} m, ${what}: ${((user + system) / 1e6).toFixed(1)} s of CPU, ${tiles.length} tiles, ${failures.length} failures`,
    );
  }
}
