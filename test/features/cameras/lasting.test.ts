import { join } from "node:path";
import { expect, test } from "vitest";
import { ENGINE_RECORDS } from "../../../host/checkpoints/saved-forms.ts";
import { replaySession, startSession } from "../../../host/testing/index.ts";
import { simulationsOf } from "../../sandbox/support.ts";
import { linksOf } from "../../support/links.ts";
import { script } from "../../support/session.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";
import { fixedAt, GAME, OTHER, setCamera } from "./support.ts";

const HOLDS = `player.frozen = true; player.play("wave", { loop: true }); player.color = "#f00"`;

test("cameras keep their order through a reload and a crash, replay exactly, and go with their mod", async () => {
  const [workshop, record] = [workshopWith(GAME, OTHER), join(folderWith(), "play.rec")];
  const session = await startSession({ workshop, record });
  try {
    const ada = await session.join("ada");
    const state = () => [ada.camera, ada.frozen, ada.animation, ada.entities().map(({ id }) => id)];
    await ada.chat(`/other ${setCamera({ mode: "third" })}`);
    await ada.chat(`/game ${HOLDS}; const target = Entity.spawn("wall", { position: [900, 0, 0] }).setId("far");
      player.camera = { mode: "follow", target }`);
    await ada.chat("/other player.speed = 2");
    const held = [{ mode: "follow", target: "far" }, true, "wave", ["far"]];
    await session.reload();
    expect(state()).toEqual(held);
    await session.step(60);
    await ada.chat("/other new Array(2 ** 32 - 1).indexOf(1)");
    await session.step(2);
    expect(state()).toEqual(held);
    await ada.chat(`/game ${setCamera(fixedAt(900))}`);
    for (let strike = 0; strike < 3; strike++) await ada.chat("/game for (;;);");
    await session.stepUntil(() => !ada.frozen);
    expect([ada.camera.mode === "fixed", ...state().slice(1)]).toEqual([false, false, null, []]);
  } finally {
    await session.close();
  }
  expect((await replaySession(record, { workshop })).differences).toEqual([]);
});

const DIRECTOR = mod(
  "a:director",
  '[declares]\nroles = ["gamemode"]',
  script(`export function on_join({ player }) { ${HOLDS}; ${setCamera(fixedAt(0))} }`),
);

test("a peer that resumes is told its camera again, and a late joiner sees what a body plays", async () => {
  const { send, join } = await linksOf([DIRECTOR]);
  const ada = join("ada");
  send(2);
  ada.input("pause");
  send(2);
  ada.input("resume");
  const bob = join("bob");
  send(2);
  expect([ada.mirror.camera, ada.mirror.own.frozen]).toEqual([fixedAt(0), true]);
  expect(bob.mirror.players.get("ada").animation).toEqual({ name: "wave", loop: true, speed: 1, tick: 1 });
});

test("what is saved fits the stored form, and nothing is kept for a player who does not come back", async () => {
  const painter = mod("b:painter", "", script('export function on_join({ player }) { player.color = "#00f"; }'));
  const begin = await simulationsOf([DIRECTOR, painter]);
  const peer = { kind: "join", peer: 0, id: "ada", name: "ada" };
  const first = begin();
  first.step(3, peer);
  first.simulation.checkpoint();
  const [, , bytes] = first.records().find(([kind]) => kind === "player");
  const saved = ENGINE_RECORDS.player.parse(JSON.parse(Buffer.from(bytes).toString()));
  expect(saved.order).toEqual([["color", ["a:director", "b:painter"]]]);
  const { host } = begin({ records: first.records(), peers: [] });
  expect(host.world.players.byId("ada").settings.mods()).toEqual([]);
});

test("a player who leaves and joins in one tick is told the camera that they get again", async () => {
  const { send, join } = await linksOf([DIRECTOR]);
  const before = join("ada");
  send(2);
  before.input("leave");
  const ada = join("ada");
  send(2);
  expect(ada.mirror.camera).toEqual(fixedAt(0));
});
