// `node test/released/make-files.ts CHECKOUT FOLDER`, on Node 24, has a built checkout write one of each kind of file that
// users store. It uses nothing but the command and the harness, so the checkout can be that of any release.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFiles } from "../support/write-mods.ts";
import { MODS, PROPS } from "./mods.ts";

const [checkout, folder] = process.argv.slice(2).map((path) => resolve(path));
const { startSession } = await import(pathToFileURL(join(checkout, "dist/testing.js")).href);
const workshop = mkdtempSync(join(tmpdir(), "modyard-pin-"));
const save = join(folder, "world.db");

function modyard(args: string[], input = "") {
  execFileSync(process.execPath, [join(checkout, "dist/cli.js"), ...args, "--workshop", workshop], { input });
}

async function play(map: string, mods: string[], options: object, steps) {
  const session = await startSession({ workshop, map, mods: ["pin:game", "pin:ear", ...mods], save, ...options });
  await steps(session, await session.join("ada")).finally(() => session.close());
}

mkdirSync(folder, { recursive: true });
writeFiles(workshop, Object.assign({}, ...Object.values(MODS)));
modyard(["map", "place", "yard"], JSON.stringify(PROPS));
copyFileSync(join(workshop, "pin/game/maps/yard.json"), join(folder, "yard.json"));
for (const id of Object.keys(MODS)) modyard(["pack", id, "--out", join(folder, `${id.replace("pin:", "")}.zip`)]);
const hosting = ["host", "--port", "0", "--mods", "pin:ear", "--save", join(workshop, "unused.db")];
modyard(hosting, "ban 192.0.2.0/24 Grüße\nban 3ef7737d08e977bac1b3\nquit\n");
copyFileSync(join(workshop, "bans.toml"), join(folder, "bans.toml"));

// West is changed and unloaded, East is loaded by the player, and Held by the script.
await play("land", [], {}, async (session, ada) => {
  await session.step(2);
  await ada.chat("/do loot");
  await ada.teleport([104, 0, 2]);
  await session.step(90 - session.tick);
});

// The recording begins from that save, so it holds records too.
const copy = join(workshop, "copy.db");
copyFileSync(save, copy);
await play("land", [], { save: copy, record: join(folder, "play.rec") }, async (session, ada) => {
  await ada.click("menu", "ok");
  await ada.teleport([2, 0, 2]);
  await session.step(2);
  await ada.use([2, 0.5, 4]);
  await ada.act("wave");
  await ada.walkTo([4, 0, 2]);
  await session.reload();
  await ada.chat("crash");
  await ada.chat("/do more");
  await ada.leave();
});

await play("yard", ["pin:guest"], {}, (session) => session.step(120 - session.tick));

// The guest is absent. It ends on tick 210, with Ada in the zone, a sheep dead and a signal on its way.
await play("yard", [], {}, async (session, ada) => {
  await ada.teleport([0.5, 0, 20]);
  await session.step(180 - session.tick);
  await ada.chat("/do cull");
  await session.step(209 - session.tick);
  await ada.chat("/do end");
});
rmSync(workshop, { recursive: true });
