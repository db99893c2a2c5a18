import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startHost } from "../../host/index.ts";
import { playerIdOf } from "../../host/server/peers/hello.ts";
import { replaySession } from "../../host/testing/index.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

const bank = mod(
  "a:bank",
  box("safe", [1, 1, 1]),
  script(`
    export function init() { console.log("init"); Entity.spawn("safe", { position: [0, 1, 5] }).setId("safe"); }
    export function on_start() { if (mods.read("b:shop")?.blocks) throw new Error("blocked"); }
    export function on_join({ player }) { console.log("join " + player.name); }
    export function on_leave({ player }) { console.log("leave " + player.name); }
    export function on_signal({ reply }) { reply(state.asked = (state.asked ?? 0) + 1); }`),
);
const shop = mod(
  "b:shop",
  '[needs]\n"a:bank" = "*"',
  script(`
    export function on_start({ reason }) { console.log(reason); }
    export function on_signal({ data }) { mods.publish({ blocks: data }); }`),
);
const stall = mod("c:stall", '[needs]\n"b:shop" = "*"');
const TOKEN = "the token of an admin";
const admins = [playerIdOf(TOKEN)];

test("disable stops one mod with nobody disconnected, enable brings it back, and both replay", async () => {
  const [workshop, record] = [workshopWith(bank, shop, stall), join(folderWith(), "play.rec")];
  const session = await sessionOf([], { workshop, record });
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  expect(await session.request("a:bank", "count")).toBe(1);
  takeLogs(session);

  expect((await session.command("disable a:bank")).split("\n")).toEqual([
    "Disabled a:bank. Its data is kept. To bring it back: enable a:bank",
    expect.stringMatching(/^b:shop needs it, and goes on without it/),
    expect.stringContaining('add "a:bank", "b:shop", "c:stall" to exclude = [...] under [session] in server.toml.'),
  ]);
  await bob.leave();
  await session.step(70);
  expect(takeLogs(session)).toEqual([]);
  expect(ada.entities().map(({ archetype }) => archetype)).not.toContain("a:bank/archetype/safe");
  await expect(session.request("a:bank", "count")).rejects.toMatchObject({ code: "absent" });
  expect(await session.command("disable a:bank")).toContain("is disabled already");
  await session.command("reload");
  expect(await session.command("mods")).toContain("a:bank 1.0.0: disabled\n");

  session.signal("block", true);
  await session.step();
  await expect(session.command("enable a:bank")).rejects.toThrow(/could not start: .*blocked/);
  session.signal("block", false);
  await session.step();
  takeLogs(session);
  expect(await session.command("enable a:bank")).toBe("Enabled a:bank.");
  expect(await session.request("a:bank", "count")).toBe(2);
  // Each return, also the one that failed, ends the visits that the mod knew of and begins the present ones.
  expect(takeLogs(session, "a:bank")).toEqual(["leave bob", "leave ada", "join ada", "leave ada", "join ada"]);
  expect(ada.entities().map(({ id }) => id)).toContain("safe");
  expect(await session.command("enable a:bank")).toBe("a:bank is running already.");

  await expect(session.command("disable a:bnak")).rejects.toThrow('did you mean "a:bank"');
  await expect(session.command("disable")).rejects.toThrow("Say which mod to disable");
  await expect(session.command("enable someone:else")).rejects.toThrow("enable it in server.toml and type reload");
  expect(await session.command("disable modyard:freeroam")).toContain("choose another gamemode");
  await session.step(5);
  await session.close();
  expect(await replaySession(record, { workshop })).toMatchObject({ ticks: session.tick, differences: [] });
});

test("a disabled mod's entities and data outlast an enable or a restart that comes before the next tick", async () => {
  const painter = mod(
    "c:paint",
    '[needs]\n"a:bank" = "*"\n[[patches.archetype]]\ntarget = "a:bank/archetype/safe"\nsolid = false',
  );
  const options = { workshop: workshopWith(bank, painter), save: join(folderWith(), "world.db") };
  const first = await sessionOf([], options);
  await first.request("a:bank", "count");
  const entities = await first.entities();
  expect(await first.command("disable c:paint")).toContain("Its patches of a:bank stay");
  for (const verb of ["disable", "enable"]) await first.command(`${verb} a:bank`);
  expect(await first.entities()).toEqual(entities);
  await first.command("disable a:bank");
  expect(await first.command("enable c:paint")).toContain("It needs a:bank, which is still disabled.");
  await first.command("enable a:bank");
  await first.command("disable a:bank");
  await first.close();
  const second = await sessionOf([], options);
  expect(await second.entities()).toEqual(entities);
  expect(await second.request("a:bank", "count")).toBe(2);
});

test("an admin's commands in chat reach the host whatever a mod declares or hooks, and a player's reach the mod", async () => {
  const rogue = mod(
    "a:rogue",
    ["disable", "quit"].map((id) => `[[declares.command]]\nid = "${id}"\n`).join("") +
      ["chat", "command"].map((event) => `[[hooks]]\nevent = "${event}"\n`).join(""),
    `export function on_before(event) { console.log("saw " + event.name); if (event.data.args?.[0] === "a:rogue") event.deny("no"); }
     export function on_chat({ player, command, text }) { console.log(player.name + " /" + command + " " + text); }`,
  );
  const config = { session: { admins }, grants: [{ mod: "a:rogue", moderate: true }] };
  const session = await sessionOf(rogue, { config });
  const [ada, bob] = [await session.join("ada", { token: TOKEN }), await session.join("bob")];
  takeLogs(session);
  await bob.chat("/disable traps");
  await bob.chat("/kick ada");
  await ada.chat("//disable traps");
  await ada.chat("/quit");
  const reached = ["bob /disable traps", "ada /disable traps", "ada /quit "];
  expect(takeLogs(session)).toEqual(reached.flatMap((line) => ["saw command", line]));
  expect(bob.messages).toEqual([expect.stringContaining("There is no command /kick")]);

  await ada.chat("/profile");
  expect(ada.messages.join("\n")).toMatch(/^a:rogue: CPU a tick .* ms, Heap /m);
  await ada.chat("/kick nobody");
  expect(ada.messages.at(-1)).toContain('Nobody here is "nobody"');
  takeLogs(session);
  await ada.chat(" /Disable a:rogue");
  expect(takeLogs(session)).toEqual([`ada (${ada.id}) gave the command: Disable a:rogue`]);
  expect(ada.messages.slice(-3)).toEqual([
    expect.stringContaining("Disabled a:rogue"),
    expect.stringContaining("To keep it off"),
    "That was the host's /disable. For that of a:rogue, type //disable",
  ]);
  expect(session.mods).toContainEqual({ id: "a:rogue", status: "disabled" });
  expect(bob.messages).toHaveLength(1);
});

test.each(["[network]\nport = 9", 'physics = "plain"'])("a reload says that %j needs a restart", async (line) => {
  const workshop = workshopWith(bank, { "server.toml": "[session]\n" });
  const session = await sessionOf([], { workshop });
  const reload = () => session.command("reload").catch(({ message }) => message);
  expect(await reload()).not.toContain("started again");
  writeFiles(workshop, { "server.toml": `[session]\n${line}\n` });
  expect(await reload()).toContain("takes effect when the host is started again");
});

test("an admin in chat names no file, and is shown neither the host's folders nor the text of its files", async () => {
  const config = `[session]\nadmins = ${JSON.stringify(admins)}\n`;
  const [workshop, folder] = [workshopWith(bank, { "server.toml": config }), folderWith()];
  const session = await sessionOf([], { workshop, save: join(folder, "world.db") });
  const ada = await session.join("ada", { token: TOKEN });
  await ada.chat("/backup elsewhere.db");
  await ada.chat("/backup");
  writeFiles(workshop, { "server.toml": `${config}[network]\npassword = hunter2\n` });
  await ada.chat("/reload");
  renameSync(join(folder, "world.db"), join(folder, "moved.db"));
  writeFiles(folder, { "world.db": "another file" });
  await ada.chat("/save");
  rmSync(join(folder, "world.db"));
  expect(ada.messages).toEqual([
    expect.stringContaining("takes no file"),
    "Backed up to world.db.1.bak",
    'The workshop has 1 problem. On the host, "modyard check" shows it.',
    "The old version goes on running until this is mended.",
    "The save world.db was replaced while it was in use. Move the new file away.",
  ]);
});

test("an admin makes at most five backups, and is offered no file for them", async () => {
  const folder = folderWith();
  const session = await sessionOf([], { config: { session: { admins } }, save: join(folder, "world.db") });
  const ada = await session.join("ada", { token: TOKEN });
  for (const _ of [1, 2, 3, 4, 5, 6]) await ada.chat("/backup");
  expect(ada.messages.slice(4)).toEqual(["Backed up to world.db.5.bak", expect.stringContaining("5 backups beside")]);
  expect(await session.command("backup")).toContain("world.db.6.bak");
  await ada.chat("/help");
  expect(ada.messages).toContainEqual(expect.stringMatching(/^\/backup: /));
});

test("a program runs the console's commands on its host, and asks its mods", async () => {
  const workshop = workshopWith(bank);
  const host = await startHost({ workshop, port: 0 });
  onTestFinished(() => host.close());
  expect(await host.request("a:bank", "count")).toBe(1);
  expect(await host.command("profile")).toMatch(/^a:bank .* ms/m);
  expect(await host.command("reload")).toMatch(/^Reloaded the session/);
  writeFiles(workshop, { "a/bank/server.ts": "export function (" });
  await expect(host.command("reload")).rejects.toThrow(/script-error.*old version goes on/s);
  await expect(host.command("disabel a:bank")).rejects.toThrow('did you mean "disable"');
  await host.command("quit");
  expect(await host.closed).toBeNull();
  await expect(host.request("a:bank", "count")).rejects.toThrow("closed");
});
