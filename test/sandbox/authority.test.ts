import { expect, test } from "vitest";
import { labMod, labOf } from "../support/lab.ts";
import { box } from "../support/session.ts";
import { FORGE, logsOf } from "./support.ts";

const CRATE = "t:maker/archetype/crate";

test("a mod changes what it spawned, instances of its archetypes and what it is granted, with or without the SDK", async () => {
  const forging = `${FORGE} kept.forge = forge;`;
  const { session, run, heard } = await labOf(
    [
      labMod("t:maker", box("crate", [1, 1, 1])),
      labMod("t:user", '[needs]\n"t:maker" = "*"'),
      labMod("t:stranger", "", forging),
      labMod("t:trusted", ""),
      labMod("t:admin", ""),
    ],
    {
      config: {
        grants: [
          { mod: "t:trusted", change_entities_of: ["t:maker"] },
          { mod: "t:admin", change_entities_of: ["*"] },
        ],
      },
    },
  );
  const made = await run('return Entity.spawn("crate", { data: { secret: 1 } }).setId("mine").uid', "maker");
  const used = await run(`return Entity.spawn("${CRATE}", { position: [5, 0, 0] }).uid`, "user");
  const may = async (name, uid) =>
    run(`try { Entity.byUid(${uid}).label = "${name}"; return true } catch { return false }`, name);
  const table = {};
  for (const name of ["maker", "user", "stranger", "trusted", "admin"])
    table[name] = [await may(name, made), await may(name, used)];
  expect(table).toEqual({
    maker: [true, true],
    user: [false, true],
    stranger: [false, false],
    trusted: [true, false],
    admin: [true, true],
  });
  expect(await run(`const it = Entity.byUid(${made}); return [it.id, it.data]`, "stranger")).toEqual(["", {}]);
  await run(`Entity.spawn("${CRATE}")`, "stranger");
  expect(await heard()).toEqual([expect.stringMatching(/add "t:maker" to \[needs\]/)]);

  const before = await session.entities();
  await run(
    `kept.forge([["despawn",${made}],["transform",${made},"position",[9,9,9]],["field",${made},"label","x"],["id",${made},"x"],["data",${made},"{}"],["spawn",0,0],["despawn",1e9]])`,
    "stranger",
  );
  expect(await session.entities()).toEqual(before);
  expect(await run(`const it = Entity.byId("mine"); return [it.label, it.data]`, "maker")).toEqual([
    "admin",
    { secret: 1 },
  ]);
  expect(logsOf(session, "t:stranger").join()).toMatch(/belongs to another mod.*no entity with that uid/);
});

test("a mod moves a player only on their own act, a reply to it, or while they touch it; the gamemode and a grant always may", async () => {
  const hooks = `${FORGE}
    kept.forge = forge;
    const ada = () => Player.all().find(({ name }) => name === "ada");
    const attempt = (kept.attempt = (when) => {
      try { ada().push([0, 0, 0]); console.log(when, "may"); } catch { console.log(when, "may not"); }
    });
    export function on_interact({ player }) {
      attempt("press");
      mods.request("t:mode", "first");
      timers.after("later", 0);
      player.showPanel("p", { title: "P", items: [{ button: "ok", label: "OK" }] });
    }
    export function on_reply({ name }) { attempt(name + " reply"); if (name === "first") mods.request("t:mode", "second"); }
    export function on_timer() { attempt("timer"); }
    export function on_action({ pressed }) { if (pressed) attempt("key"); }
    export function on_ui() { attempt("answer"); }
    export function on_contact({ edge }) { attempt(edge); }`;
  const manifest = `${box("button", [1, 1, 1], "interact = true")}${box("pad", [2, 2, 2], "solid = false", "contact = true")}[[declares.action]]\nid = "dash"\nkey = "q"\n`;
  const { session, run, heard } = await labOf(
    [
      labMod("t:lab", manifest, hooks),
      labMod("t:mode", '[declares]\nroles = ["gamemode"]', hooks),
      labMod("t:granted", "", hooks),
    ],
    { config: { grants: [{ mod: "t:granted", move_players: true }] } },
  );
  const ada = await session.join("ada");
  await run('Entity.spawn("button", { position: [0, 1, 2] }); Entity.spawn("pad", { position: [9, 1, 0] })');
  for (const name of ["lab", "mode", "granted"]) await run(`kept.attempt("${name}")`, name);
  expect(await heard()).toEqual(["lab may not", "mode may", "granted may"]);

  await ada.use([0, 1, 2]);
  await session.step(6);
  await ada.act("dash");
  await ada.click("p", "ok");
  await ada.chat('/lab kept.attempt("command")');
  expect(await heard()).toEqual([
    "press may",
    "timer may not",
    "first reply may",
    "second reply may not",
    "key may",
    "answer may",
    "command may",
  ]);

  await ada.teleport([9, 0, 0]);
  await session.step(2);
  await run('kept.attempt("touching")');
  await ada.teleport([0, 0, 0]);
  await session.step(2);
  await run('kept.attempt("afterwards")');
  expect(await heard()).toEqual(["started may", "touching may", "ended may", "afterwards may not"]);

  await run(
    'kept.forge([["teleport",1,[50,0,0],null],["push",1,[90,0,0]],["player",1,"speed",0],["request","t:mode","x",null,1]])',
  );
  expect(await heard()).toEqual([expect.stringMatching(/may not move that player/), "x reply may not"]);
  await ada.walkTo([-2, 0, 0]);
  expect(ada.position[0]).toBeCloseTo(-2, 0);
});
