import { expect, test } from "vitest";
import { box, sessionOf, takeLogs } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

/** What newcomers write, and what the error must then tell them. */
const MISTAKES: Record<string, RegExp> = {
  'Entity.spawn("crat")': /did you mean "crate"/,
  'Entity.spawn("ada:game/crate")': /declares "crate"/,
  'Entity.spawn("crate", [0, 1, 0])': /\{ position: /,
  'Entity.spawn("crate", { pos: [0, 1, 0] })': /position/,
  'Entity.spawn("crate", { id: "a" })': /setId|ensure/,
  'Entity.spawn({ archetype: "crate" })': /must be a string/,
  'Entity.ensure("crate", { position: [0, 1, 0] })': /Entity.ensure\("id", "archetype"/,
  'new Entity("crate")': /Entity.spawn/,
  "crate.position = { x: 0, y: 1, z: 0 }": /\[x, y, z]/,
  "crate.position = [crate.position.x + 1, 0, 0]": /\[0]/,
  "crate.position = crate.position + [0, 1, 0]": /vec.add/,
  "crate.rotation = [0, 90, 0]": /set yaw/,
  'crate.color = "red"': /#ff8800/,
  'crate.colour = "#f00"': /did you mean "color"/,
  "crate.health = 3": /entity.data.health/,
  'crate.id = "a"': /setId/,
  "crate.destroy()": /despawn\(\)/,
  "crate.label = 3": /String\(/,
  "crate.velocity = [0, 1, 0]": /body = "dynamic"/,
  "crate.moveTo([0, 1, 0])": /speed/,
  "crate.moveTo([0, 1, 0], 2)": /speed/,
  'crate.part("lid")': /shape/,
  'crate.play("open")': /it has none/,
  "player.position = [0, 1, 0]": /teleport/,
  "player.teleport(0, 1, 0)": /\[x, y, z]/,
  "player.score = 1": /state/,
  'player.showHud("score", "3 points")': /items/,
  'player.showHud("score", { items: ["3 points"] })': /text/,
  'player.showHud({ items: [{ text: "a" }] })': /showHud\("id"/,
  "say(3)": /String\(/,
  'playSound("pop.wav")': /sounds under \[declares]/,
  "settings.speed": /\[settings.speed]/,
  "state.best = player": /player's id/,
  "state.seen = new Set()": /plain objects, arrays/,
  "storage.set(player, 1)": /\.id/,
  "timers.after(3, () => {})": /on_timer/,
  'timers.after("a", 3, () => {})': /on_timer/,
  'signals.send("a", { crate })': /uid/,
  'mods.has("bank")': /author:mod/,
  "setTimeout(() => {}, 1000)": /timers.after/,
  'fetch("data.json")': /import data/,
  "performance.now()": /Date.now/,
  "structuredClone({})": /JSON/,
  "process.env": /settings/,
  "map.markers": /import \{ map }/,
  "document.title": /showHud/,
};

test("a newcomer's mistake throws at their own line, and says what would be right", async () => {
  const lines = Object.keys(MISTAKES);
  const hook = `export function on_chat({ player, text }) {
    const crate = Entity.spawn("crate");
    switch (Number(text.trim())) {
      ${lines.map((line, index) => `case ${index}: return void console.log(${line});`).join("\n")}
    }
  }`;
  const manifest = `${box("crate", [1, 1, 1])}[[declares.command]]\nid = "try"`;
  const session = await sessionOf(
    mod(
      "ada:game",
      manifest,
      `import { Entity, mods, playSound, say, settings, signals, state, storage, timers } from "modyard/sdk";${hook}`,
    ),
  );
  const ada = await session.join("ada");
  const told: Record<string, string> = {};
  for (const [index, line] of lines.entries()) {
    await ada.chat(`/try ${index}`);
    told[line] = takeLogs(session).join("\n");
  }
  const right = (line: string, index: number) =>
    new RegExp(`^error: .*(${MISTAKES[line].source}).*\\(at \\S+/ada/game/server.ts:${index + 4}:`);
  expect(told).toEqual(
    Object.fromEntries(lines.map((line, index) => [line, expect.stringMatching(right(line, index))])),
  );
});
