import { expect, test } from "vitest";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

test("hooks run in their order, once a tick, and mods in load order", async () => {
  const hooks = `
    export function init() { console.log("init"); }
    export function on_start(event) { console.log("start", event); }
    export function on_tick({ tick, dt }) { console.log("tick", tick, dt * 60); }
    export function on_join({ player }) { console.log("join", player.name, player.connected); }
    export function on_leave({ player }) { console.log("leave", player.name, player.connected); }`;
  const session = await sessionOf([
    mod("test:a", '[needs]\n"test:b" = "*"', hooks),
    mod("test:b", "", "export function on_tick() { console.warn([1, 'two'], new Map([[1, { a: null }]])); }"),
  ]);
  expect(session.logs.splice(0)).toEqual([
    { mod: "test:a", level: "info", message: "init", tick: 0 },
    { mod: "test:a", level: "info", message: 'start { reason: "new", previousVersion: null }', tick: 0 },
  ]);
  await session.step(1);
  expect(session.logs.splice(0)).toEqual([
    { mod: "test:b", level: "warn", message: '[1, "two"] Map { 1 => { a: null } }', tick: 1 },
    { mod: "test:a", level: "info", message: "tick 1 1", tick: 1 },
  ]);
  const ada = await session.join("ada");
  expect(await session.entities()).toEqual([
    { archetype: "modyard:freeroam/archetype/body", id: `player/${ada.id}`, position: [0, 0, 0] },
  ]);
  await ada.leave();
  expect(takeLogs(session, "test:a")).toEqual(["join ada true", "tick 2 1", "leave ada false", "tick 3 1"]);
  expect(await session.entities()).toEqual([]);
});

test("a throw is logged with the mod's own file and line, keeps what it wrote, and ends only that event", async () => {
  const helper =
    "interface Unused { a: 1 }\n\nexport function explode(): never {\n  throw new RangeError('bang');\n}\n";
  const server = script(`
import { explode } from "./lib/helper";
export function on_join() {
  Entity.spawn("thing");
  explode();
}
export function on_tick({ tick }) {
  if (tick === 2) Entity.spawn("thing", { position: [1, 2] });
  if (tick === 3) throw "a string";
  if (tick === 4) Promise.resolve().then(() => Entity.spawn("thing"));
  console.log("tick", tick);
}`);
  const session = await sessionOf(
    mod("test:rash", box("thing", [1, 1, 1], "solid = false"), server, { "lib/helper.ts": helper }),
  );
  await session.join("ada");
  await session.step(4);

  expect(takeLogs(session, "test:rash")).toEqual([
    expect.stringMatching(
      /^error: RangeError: bang \(at (\S+\/test\/rash)\/lib\/helper.ts:4:9, called from \1\/server.ts:5:3, in on_join\)$/,
    ),
    "tick 1",
    expect.stringMatching(
      /^error: TypeError: position must be \[x, y, z\].* not \[1, 2\] \(at \S+\/test\/rash\/server.ts:8:26, in on_tick\)$/,
    ),
    expect.stringMatching(/^error: threw "a string" \(at \S+\/test\/rash\/server.ts:7:17, in on_tick\)$/),
    "tick 4",
    expect.stringMatching(/hooks are synchronous.*test\/rash\/server.ts:10:/),
    "tick 5",
  ]);
  expect((await session.entities()).filter(({ archetype }) => archetype.startsWith("test:"))).toHaveLength(1);
  expect(session.mods).toContainEqual({ id: "test:rash", status: "running" });
});

test("the harness refuses an option that it does not have, and a path that is no string", async () => {
  await expect(sessionOf([], { mod: ["a:b"] })).rejects.toThrow('no key "mod"');
  await expect(sessionOf([], { workshop: new URL("file:///w") })).rejects.toThrow("workshop, a path, must be a string");
});
