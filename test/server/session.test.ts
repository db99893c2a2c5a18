import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { HostSession } from "../../host/server/session.ts";
import { vec } from "../../sdk/vectors.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const counter = mod(
  "a:counter",
  "",
  script(`
    export function on_start({ reason }) { console.log(reason, state.ticks ?? 0); }
    export function on_tick() { state.ticks = (state.ticks ?? 0) + 1; }
    export function on_join({ player }) { console.log("join", player.name); }
    export function on_leave({ player }) { console.log("leave", player.name); }`),
);

test("a session restarts from its store with its peers", async () => {
  const logs: string[] = [];
  const options = {
    workshop: workshopWith(counter),
    save: join(folderWith(), "world.db"),
    onLog: ({ message }) => logs.push(message),
  };
  const session = await HostSession.open(options);
  onTestFinished(() => session.close());
  session.join({ id: "id", name: "ada", send() {} });
  await session.step(70, true);
  await session.reload(session.loaded, { force: true });
  await session.step(5, true);
  await session.close();

  const next = await HostSession.open(options);
  onTestFinished(() => next.close());
  await next.step(1, true);
  expect(next.tick).toBe(76);
  expect(logs).toEqual(["new 0", "join ada", "reload 70", "restore 75", "leave ada"]);
});

test("through a recovery, a player keeps walking and keeps their key held", async () => {
  const session = await sessionOf(
    [
      mod(
        "a:keys",
        '[[declares.action]]\nid = "dash"\nkey = "q"',
        'export function on_action({ pressed }) { console.log(pressed ? "down" : "up"); }',
      ),
      mod("b:bomb", "", "export function on_tick({ tick }) { if (tick === 100) new Array(2 ** 32 - 1).indexOf(1); }"),
    ],
    { config: { limits: { "b:bomb": { call_ms: 20 } } } },
  );
  const ada = await NodePeer.join(session.url, { name: "ada" });
  onTestFinished(() => ada.leave());
  const walked = async (ticks: number) => {
    await ada.sync();
    const [from] = ada.position;
    await session.step(ticks);
    await ada.sync();
    return ada.position[0] - from;
  };
  ada.walk(1, 0);
  ada.send({ type: "action", action: 0, pressed: true, ...ada.aim });
  await walked(20);
  const usual = await walked(60);
  expect(usual).toBeGreaterThan(4);
  expect(await walked(60)).toBeCloseTo(usual, 2);
  expect(session.mods).toContainEqual({ id: "b:bomb", status: "disabled" });
  expect(takeLogs(session, "a:keys")).toEqual(["down"]);
  ada.send({ type: "action", action: 0, pressed: false, ...ada.aim });
  await walked(1);
  expect(takeLogs(session, "a:keys")).toEqual(["up"]);
});

test("bodies go on from exactly where they were saved, and a resting one's touch stays open", async () => {
  const crates = mod(
    "a:crates",
    box("crate", [1, 1, 1], 'body = "dynamic"', "contact = true"),
    script(`
      export function init() {
        Entity.spawn("crate", { position: [5, 0.5, 0] }).setId("resting");
        Entity.spawn("crate", { position: [9, 0.5, 0] }).setId("under");
        Entity.spawn("crate", { position: [9, 1.5, 0] }).setId("over");
        Entity.spawn("crate", { position: [0, 90, 0], velocity: [3, 0, 0] }).setId("flying");
      }
      export function on_contact({ target, edge }) { console.log(target, edge); }`),
  );
  const save = join(folderWith(), "world.db");
  const first = await sessionOf(crates, { save });
  await first.step(60);
  const saved = await first.entities();
  expect(takeLogs(first)).toContain("resting started");
  await first.close();
  const second = await sessionOf(crates, { save });
  expect(await second.entities()).toEqual(saved);
  await second.step(60);
  expect(takeLogs(second)).toEqual([]);
  const moved = (await second.entities()).map(({ position }, index) => vec.sub(position, saved[index].position));
  expect(moved).toEqual(
    [
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
      [3, -14.9, 0],
    ].map((way) => way.map((part) => expect.closeTo(part, 0))),
  );
});
