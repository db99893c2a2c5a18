import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { BakedLevel, bakeForPeers, packCells } from "../../host/content/ground/baked-level.ts";
import { LevelGround } from "../../host/content/ground/level-ground.ts";
import { PeerLevels } from "../../host/peer/peer-levels.ts";
import { loadPhysics, Prediction } from "../../host/peer/prediction.ts";

function bake(id: string, x: number, height = 0) {
  const shape = {
    area: [x, 0, x + 8, 8],
    columns: 8,
    rows: 8,
    cellSize: 1,
    bottom: -2,
    surfaces: [{ name: "", height, color: 0 }],
  };
  const bytes = bakeForPeers(
    { id, name: id, ...shape, strips: packCells(new Uint8Array(64).fill(1)) },
    { pixelsPerMetre: 1, pictures: [], stamps: [], layers: [], xs: [], ys: [], stamped: [] },
  );
  return { id, area: shape.area, bytes, size: bytes.length, hash: createHash("sha256").update(bytes).digest("hex") };
}

test("a prediction waits in a level that has not arrived, stops at one, and goes on when it has", async () => {
  await loadPhysics();
  const levels = [bake("a", 0), bake("b", 8)];
  const ground = new LevelGround({ kind: "levels", bounds: { min: [0, -2, 0], max: [16, 0, 8] }, levels });
  const prediction = new Prediction(new Map(), { ground, archetype: () => undefined, collisionScene: () => undefined });
  onTestFinished(() => prediction.close());
  prediction.reconcile(
    { sequence: 0, position: [4, 0, 4], velocity: [0, 0, 0], grounded: true, speed: 1, focus: 0 },
    [],
  );
  const places = [null, ...levels].map((level) => {
    if (level) ground.set(level.id, new BakedLevel(level.bytes).unpack().terrain);
    for (let tick = 0; tick < 60; tick++) prediction.walk({ x: 1, z: 0, jump: false });
    return prediction.character.position.map((part) => Math.round(part) + 0);
  });
  expect(places).toEqual([
    [4, 0, 4],
    [8, 0, 4],
    [13, 0, 4],
  ]);
});

test("a peer fetches a level again after a miss, swaps an edited one, and keeps none that is unloaded or damaged", async () => {
  const [a, edited, b, damaged] = [bake("a", 0), bake("a", 0, 1), bake("b", 8), bake("c", 16)];
  const served = new Map([edited, b].map(({ hash, bytes }) => [hash, bytes])).set(damaged.hash, b.bytes.subarray(1));
  const server = createServer(({ url }, response) => {
    const bytes = served.get(url.slice(-64));
    response.writeHead(bytes ? 200 : 404).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const warnings = [];
  const levels = new PeerLevels({ warn: (text) => warnings.push(text) });
  onTestFinished(() => {
    levels.close();
    server.close().closeAllConnections();
  });
  const follow = (loaded, unloaded = [], afresh = false) =>
    levels.follow(
      { address: `http://127.0.0.1:${server.address().port}/` },
      { type: "levels", afresh, loaded, unloaded },
    );
  const heights = () => [...levels.loaded].map(([id, { terrain }]) => [id, terrain.yOf(1)]);

  follow([a, b]);
  follow([], ["b"]);
  await levels.settled();
  expect([heights(), levels.waiting]).toEqual([[], 1]);
  served.set(a.hash, a.bytes);
  await expect.poll(heights, { timeout: 20_000 }).toEqual([["a", 0]]);
  follow([edited, damaged], [], true);
  expect(heights()).toEqual([["a", 0]]);
  await levels.settled();
  expect([heights(), warnings]).toEqual([[["a", 1]], [expect.stringContaining("arrived damaged")]]);
  expect(() => follow([{ ...b, hash: "../session.json" }])).toThrow("malformed");
});
