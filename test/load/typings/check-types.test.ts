import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkTypes, TYPE_CHECK_LIMITS } from "../../../host/load/typings/check-types.ts";
import { loadWorkshop } from "../../../host/load/workshop/load-workshop.ts";
import { archetype } from "../../support/loading.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";

const GATE = JSON.stringify({
  asset: { version: "2.0" },
  scenes: [{ nodes: [0, 3] }],
  nodes: [
    ...[{ name: "left", children: [1] }, { children: [2] }, { name: "knob" }],
    ...[{ name: "right", children: [4, 5] }, { name: "knob" }, { name: "lamp", children: [6] }, { name: "bulb" }],
  ],
});
const MANIFEST = `
[needs]
"bob:bank" = "*"
[wants]
"eve:absent" = "*"
[declares]
sounds = ["pop.wav"]
images = ["heart.png"]
${archetype("crate")}${archetype("gate", 'scene = "gate.gltf"')}
[[declares.action]]
id = "dash"
key = "q"
[settings.speed]
default = 2
[settings.teams]
default = "duo"
choices = ["solo", "duo"]
`;
const BANK_API = `import type { Receipt } from "./receipt";
declare module "modyard/sdk" {
  interface ModApis {
    "bob:bank": {
      signals: { paid: Receipt };
      requests: { charge: { data: { amount: number }; value: boolean } };
      published: { open: boolean };
    };
  }
}`;
const OWN_API = `declare module "modyard/sdk" {
  interface ModApis { "ada:game": { signals: { goal: { team: string } }; requests: { score: { value: number } } } }
}
export {};`;
const PRELUDE =
  'import { Entity, Player, mods, playSound, say, settings, signals, state, storage, timers, vec } from "modyard/sdk";' +
  'import type * as sdk from "modyard/sdk"; import * as z from "zod/mini";' +
  'const gate = Entity.spawn("gate"), [player] = Player.all();';

async function check(workshop: string, limits = TYPE_CHECK_LIMITS) {
  const check = async (selected, reader) => [...(await checkTypes(selected, reader, limits)).values()].flat();
  return loadWorkshop({ workshop }, { check });
}

/** What `check` says of each of these lines, as one mod's script. */
async function verdictsOn(lines: string[], file = "server.ts") {
  const prelude = file.endsWith(".js") ? PRELUDE.replace(/import type.*?;/, "") : PRELUDE;
  const script = [prelude, ...lines.map((line) => (line.startsWith("import") ? line : `{ ${line} }`))].join("\n");
  const files = { "gate.gltf": GATE, "pop.wav": "RIFF", "heart.png": "PNG", "api.d.ts": OWN_API, [file]: script };
  const bank = { "api.d.ts": BANK_API, "receipt.d.ts": "export type Receipt = { amount: number };" };
  const { diagnostics } = await check(
    workshopWith(mod("ada:game", MANIFEST, undefined, files), mod("bob:bank", archetype("coin"), undefined, bank)),
  );
  expect(diagnostics.filter(({ line }) => line === 1)).toEqual([]);
  const verdict = ({ severity, code, message, hint }) => `${severity}[${code}] ${message}; ${hint}`;
  return lines.map((text, index) => [
    text,
    diagnostics
      .filter(({ line }) => line === index + 2)
      .map(verdict)
      .join("\n"),
  ]);
}

const expecting = (cases: Record<string, RegExp>, severity: string) =>
  Object.entries(cases).map(([line, pattern]) => [
    line,
    expect.stringMatching(`^${severity}\\[.*${pattern.source}.*$`),
  ]);

describe("check's verdict on a script", () => {
  test("a wrong name is an error that offers the right one", async () => {
    const cases = {
      'Entity.spawn("crat")': /no archetype "crat" here; did you mean "crate"/,
      'Entity.ensure("a", "ufo")': /"crate" or "gate"; or declare it in mod.toml/,
      'Entity.spawn("bob:bank/archetype/con")': /did you mean "bob:bank\/archetype\/coin"/,
      'Entity.find({ archetype: "gat" })': /did you mean "gate"/,
      'gate.is("crat")': /did you mean "crate"/,
      'gate.part("lmap")': /no part "lmap" here; did you mean "lamp"/,
      'gate.part("knob")': /no part "knob"/,
      'gate.part("lamp").part("blub")': /did you mean "bulb"/,
      'Entity.spawn("crate").part("lid")': /no part "lid"/,
      'gate.play("open")': /no animation "open"/,
      'playSound("pop.ogg")': /no sound "pop.ogg".*pop.wav/,
      'player?.playSound("bang.wav")': /add it to sounds/,
      'player.showHud("a", { items: [{ image: "hart.png" }] })': /did you mean "heart.png"/,
      'player.showHud("a", { anchor: "middle", items: [] })': /no anchor "middle"/,
      "say(String(settings.sped))": /no setting "sped"; did you mean "speed"/,
      'if (settings.teams === "trio") say("")': /teams is never "trio"/,
      '({ action }: sdk.ActionEvent) => action === "dsah"': /did you mean "dash"/,
      '(event: sdk.ChatEvent) => { switch (event.command) { case "top": } }': /\[\[declares.command]]/,
      '({ edge: e }: sdk.ContactEvent) => e === "start"': /did you mean "started"/,
      '({ other }: sdk.ContactEvent) => other.kind === "players"': /did you mean "player"/,
      "({ playr }: sdk.InteractEvent) => playr": /did you mean "player"/,
      'mods.request("bob:bank", "charg", { amount: 1 })': /did you mean "charge"/,
      'signals.send("gaol", { team: "red" })': /did you mean "goal"/,
      'Entity.spwan("crate")': /Entity has no "spwan"; did you mean "spawn"/,
      'gate.colour = "#fff"': /did you mean "color"/,
      'timers.later("a", 1)': /use "after"/,
      'Entity.spawn("crate", { pos: [0, 0, 0] })': /spawn takes no key "pos"/,
      "say(String(gate.position.y))": /write \[1]/,
      "setTimeout(() => {}, 1)": /timers.after/,
      "raycast([0, 0, 0], [0, 1, 0])": /add import { raycast }/,
      "say(process.title)": /none of Node/,
      "new TextEncoder()": /declare or import it/,
      "Math.flor(1)": /did you mean "floor"/,
      "console.table([])": /"log"/,
      'import { Entty } from "modyard/sdk"; Entty.find();': /did you mean "Entity"/,
    };
    expect(await verdictsOn(Object.keys(cases))).toEqual(expecting(cases, "error"));
  });

  test("a call that must throw is an error that says what is wanted", async () => {
    const cases = {
      "say(Player.all().length)": /give say text/,
      "gate.position = [1, 2]": /\[x, y, z]/,
      "gate.position = { x: 1, y: 2, z: 3 }": /\[x, y, z]/,
      'gate.position = [1, "2", 3]': /number/,
      "gate.label = null": /text/,
      "player.teleport(gate)": /\[x, y, z]/,
      "player.teleport(1, 2, 3)": /write teleport\(position: \[x, y, z]/,
      'timers.after("a")': /write after\(name: string, seconds: number/,
      'timers.after("a", 1, { gate })': /uid/,
      'player.showPanel("a", { items: [] })': /title/,
      "player.position = [0, 0, 0]": /player.teleport/,
      'gate.id = "a"': /setId/,
      "settings.speed = 3": /the host's to set/,
      "gate.position()": /leave out the \(\)/,
      "new Entity()": /Entity.spawn/,
    };
    expect(await verdictsOn(Object.keys(cases))).toEqual(expecting(cases, "error"));
  });

  test("a contradiction that may run is a warning", async () => {
    const cases = {
      'const count: number = "three"': /not assignable/,
      "gate.position[1] = 2": /is a copy/,
      "gate.despawn(true)": /expected 0 arguments/,
      'gate.is("zed:other/archetype/x")': /\[wants]/,
      'try { Entity.spawn("ufo") } catch {}': /no archetype "ufo"/,
      "let lap: Lap": /cannot find name 'Lap'/,
    };
    expect(await verdictsOn(Object.keys(cases))).toEqual(expecting(cases, "warning"));
  });

  const sloppy = [
    'Entity.spawn("ada:game/archetype/crate"); Entity.spawn("bob:bank/archetype/coin")',
    'if (mods.has("eve:absent")) Entity.spawn("eve:absent/archetype/any").part("thing")',
    'for (const path of ["", "left", "left/knob", "right/lamp/bulb", "lamp/bulb", "bulb"]) gate.part(path)',
    'gate.part("left/knob"); gate.part("lamp/bulb"); gate.part("right").part("knob"); gate.part("")',
    "const hook = ({ player, entity }) => player.say(entity.id)",
    "state.count = (state.count ?? 0) + 1; state.scores.ada.push(1); say(state.title); gate.data.hp -= 1",
    'Entity.byId("a").position = [0, 1, 0]; Player.byId("a").say("")',
    "const at = [0, 1, 0]; gate.position = at; gate.position = [...at]; gate.position = at.map((n) => n * 2)",
    'const options = { position: [0, 1, 0] }; for (const name of ["crate", "gate"]) Entity.spawn(name, options)',
    "const p = gate.position; p[1] += 1; gate.position = p",
    'const seen = {}; seen.a = 1; seen[player.id] = 2; let x = 0; x = "now text"; const list = []; list.push(1)',
    'const MODE = "easy"; if (MODE === "hard") say("")',
    'const items = [{ text: "a", size: "large" }]; player.showHud("a", { items }); player.showHud("a", { items: [{ text: state.x }] })',
    'say(storage.get("a").name); say(mods.read("zed:other").title); mods.request("zed:other", "any", [1])',
    'if (typeof process !== "undefined") say(process.title)',
    "try { say('') } catch (error) { say(error.message) }",
    "say(z.object({ name: z.string() }).parse(state.a).name); new Set([1]).union(new Set([2]))",
    "class Box { constructor() { this.size = 1; } }",
  ];

  test("loose code that runs passes in silence", async () => {
    const lines = [
      ...sloppy,
      "({ other }: sdk.ContactEvent) => other.player.say('')",
      "({ entity, part }: sdk.InteractEvent) => entity.part(part)",
      "({ data, reply }: sdk.SignalEvent) => reply(data.amount + 1)",
      '(reply: sdk.ReplyEvent) => reply.name === "other" || reply.from === "zed:other"',
      '({ edge }: sdk.ContactEvent) => edge === "started" && edge !== "ended"',
      'interface Lap { seconds: number } const lap: Lap = { seconds: 1 }; timers.after("a", 1, lap)',
      'import type { Secret } from "/etc/hostname"; let secret: Secret;',
    ];
    expect(await verdictsOn(lines)).toEqual(lines.map((line) => [line, ""]));
  });

  test("JavaScript is held to the same names, and to nothing else", async () => {
    const verdicts = await verdictsOn([...sloppy, "gate.despawn(true)", 'Entity.spawn("crat")'], "server.js");
    expect(verdicts.filter(([, verdict]) => verdict !== "")).toEqual(
      expecting({ 'Entity.spawn("crat")': /"crate"/ }, "error"),
    );
  });
});

const MISSPELT = 'import { Entity } from "modyard/sdk";\nexport function init() {\n  Entity.spawn("crat");\n}';

test("each mod is checked alone, whatever its tsconfig.json says, and still loads, with nothing written", async () => {
  const hostile = { "tsconfig.json": '{ "compilerOptions": { "noCheck": true } }' };
  const workshop = workshopWith(
    mod("a:has", archetype("crat"), MISSPELT),
    mod("b:lacks", archetype("crate"), 'export * from "./src/rules.js";', {
      ...hostile,
      "src/rules.ts": Buffer.from(`\ufeff// é😀\r\n${MISSPELT.replaceAll("\n", "\r\n")}`, "utf16le"),
    }),
  );
  const before = readdirSync(workshop, { recursive: true });
  const { diagnostics, loaded } = await check(workshop);
  expect(diagnostics).toMatchObject([{ file: join(workshop, "b/lacks/src/rules.ts"), line: 4, column: 16 }]);
  expect(loaded?.leftOut).toEqual([]);
  expect(readdirSync(workshop, { recursive: true })).toEqual(before);
});

test("a fault in the manifest brings no false ones in the script", async () => {
  const { diagnostics } = await check(workshopWith(mod("a:b", archetype("crat", 'scene = "gone.glb"'), MISSPELT)));
  expect(diagnostics.map(({ code }) => code)).toEqual(["missing-file"]);
});

test("types outside the mod are never read", async () => {
  const outside = join(folderWith({ "names.d.ts": 'declare const leaked: "secret";' }), "names.d.ts");
  const script = `/// <reference path="${outside}" />\nconsole.log(leaked);`;
  expect(readFileSync(outside, "utf8")).toContain("leaked");
  expect((await check(workshopWith(mod("a:b", "", script)))).diagnostics).toMatchObject([
    { message: "there is no leaked here" },
  ]);
});

test("an api.d.ts that would hide the SDK from editors is warned of, and still counts", async () => {
  const api = { "api.d.ts": OWN_API.replace("export {};", "") };
  const script = 'import { signals } from "modyard/sdk"; signals.send("gaol");';
  const { diagnostics } = await check(workshopWith(mod("ada:game", "", script, api)));
  expect(diagnostics).toMatchObject([{ hint: "add the line export {};" }, { code: "unknown-name" }]);
});

test("types that keep the compiler busy cost only their own mod's check", async () => {
  const digits = "type D = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;";
  const heavy = Array.from({ length: 3000 }, (_, n) => `let a${n}: \`${n}-\${D}\${D}\${D}\${D}\` = "";`);
  const workshop = workshopWith(mod("a:heavy", "", [digits, ...heavy].join("\n")), mod("b:next", "", MISSPELT));
  const { diagnostics } = await check(workshop, { seconds: 20, memoryMb: 150 });
  expect(diagnostics.map(({ code }) => code)).toEqual(["types-unchecked", "unknown-name"]);
});
