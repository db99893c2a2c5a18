import { expect, test } from "vitest";
import { startHost } from "../../host/index.ts";
import { joinSession } from "../../host/node-peer/index.ts";
import { replaySession } from "../../host/testing/index.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

const ACTION = '[[declares.action]]\nid = "wave"\nkey = "q"';

test("each public function refuses an option that it does not know", async () => {
  await expect(startHost({ password: "x", port: 0 })).rejects.toThrow("config: { network: { password } }");
  await expect(startHost({ saveFile: "w.db", port: 0 })).rejects.toThrow(/no key "saveFile".*the keys are .*save/);
  await expect(startHost({ save: true })).rejects.toThrow("save, a path, must be a string");
  await expect(replaySession("a.rec", { mods: [] })).rejects.toThrow('no key "mods"');
  const session = await sessionOf(mod("a:b", ACTION));
  await expect(joinSession(session.url, { user: "ada" })).rejects.toThrow('no key "user"');
  await expect(session.join("ada", { admin: true })).rejects.toThrow('no key "admin"');
  await expect(session.stepUntil(() => true, { timeout: 5 })).rejects.toThrow('no key "timeout"');
  const ada = await session.join("ada");
  await expect(ada.act("wave", { target: [0, 0, 0] })).rejects.toThrow('no key "target"');
  const joining = joinSession(session.url);
  let peer: Awaited<typeof joining>;
  void joining.then((joined) => (peer = joined));
  await session.stepUntil(() => peer);
  expect(() => peer.act("wave", { down: true })).toThrow('no key "down"');
  await peer.leave();
});

test("an id that two mods use is refused until it is written with its mod's", async () => {
  const shop = (id: string, key: string) =>
    mod(
      id,
      `${ACTION.replace('"q"', `"${key}"`)}\n${box("sign", [1, 1, 1])}`,
      script(`
        export function on_join({ player }) { player.showHud("score", { items: [{ button: "ok", label: "${id}" }] }); }
        export function init() { Entity.spawn("sign", { label: "${id}" }).setId("sign"); }
        export function on_ui() { console.log("clicked ${id}"); }
        export function on_action({ pressed }) { if (pressed) console.log("waved ${id}"); }`),
    );
  const session = await sessionOf([shop("a:one", "q"), shop("b:two", "r")]);
  const ada = await session.join("ada");
  expect(() => ada.viewText("score")).toThrow('Write one of "a:one/score", "b:two/score"');
  await expect(ada.click("score", "ok")).rejects.toThrow("Several mods");
  await expect(ada.act("wave")).rejects.toThrow('"a:one/wave", "b:two/wave"');
  expect(() => ada.entity("sign")).toThrow("Several mods");
  expect(ada.entity("b:two/sign")).toMatchObject({ id: "sign", label: "b:two" });
  expect(ada.viewText("b:two/score")).toBe("b:two");
  await ada.click("b:two/score", "ok");
  await ada.act("b:two/wave");
  expect(takeLogs(session)).toEqual(["clicked b:two", "waved b:two"]);
});

test("acting and jumping leave a player facing as the map or a mod has turned them", async () => {
  const map = {
    "maps/m.json": '{"legend":{"g":"grass"},"cells":["g"],"cellSize":8,"spawns":[{"position":[0,0],"yaw":1}]}',
  };
  const source = script(`
    export function on_action({ player, pressed }) { if (pressed) console.log(player.yaw.toFixed(2)); }
    export function on_chat({ player }) { player.teleport([1, 0, 1], { yaw: -2 }); }`);
  const session = await sessionOf(mod("a:b", `[declares]\nroles = ["gamemode"]\n${ACTION}`, source, map), { map: "m" });
  const ada = await session.join("ada");
  await ada.act("wave");
  await ada.chat("turn me");
  await ada.jump();
  await ada.act("wave");
  expect(takeLogs(session)).toEqual(["1.00", "-2.00"]);
});
