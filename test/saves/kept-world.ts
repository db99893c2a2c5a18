// A world with some of everything that a save holds. The saves in test/fixtures were made from it, so it may only grow.
import { readFileSync } from "node:fs";
import { box, script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

const manifest = `[[declares.archetype]]\nid = "door"\nscene = "door.glb"\n${box("zone", [2, 2, 2], "solid = false", "contact = true")}${box("crate", [1, 1, 1], 'body = "dynamic"')}`;

export const keptMods = [
  mod(
    "a:kept",
    manifest,
    script(`
      export function init() {
        Entity.spawn("zone").despawn();
        const door = Entity.spawn("door", { position: [10.125, 0, 0], yaw: 1, scale: 2, label: "Tür 🚪", color: "#112233" });
        door.setId("door").data = { locks: [1, { key: "brass" }] };
        door.part("leaf").yaw = 0.5;
        door.part("leaf").color = "#ff0000";
        Entity.spawn("zone", { position: [0, 1, 20] }).setId("zone");
        Entity.spawn("zone", { visible: false }).setId("sign").attach(door, { offset: [0, 9, 0] });
        Entity.spawn("zone", { position: [0, 50, 0], lifetime: 3 }).setId("cloud").moveTo([600, 50, 0], { speed: 6 });
        Entity.spawn("crate", { position: [0, 90, 0], gravityScale: 0, velocity: [0, 0, 3] }).setId("crate");
        state.round = { number: 3 };
        storage.set("best", { ada: 12.5 });
        storage.set("a \\"b\\" \\ud800", 1);
        storage.set("dropped", 1);
        timers.after("once", 2, { prize: 7 });
        timers.every("beat", 1.25);
        mods.publish({ open: true });
      }
      export function on_start({ reason, previousVersion }) {
        if (reason === "new") return;
        const [door, sign, cloud, crate] = ["door", "sign", "cloud", "crate"].map((id) => Entity.byId(id));
        const round = (number) => Math.round(number * 1000) / 1000;
        console.log(JSON.stringify({
          reason, previousVersion, state, now: Date.now(), random: Math.random(), nextUid: Entity.spawn("zone", { position: [0, 200, 0] }).uid,
          stored: storage.keys().map((key) => [key, storage.get(key)]),
          door: [door.uid, door.position, round(door.yaw), door.scale, door.label, door.color, door.data],
          leaf: [round(door.part("leaf").yaw), door.part("leaf").color],
          sign: [sign.visible, sign.attachedTo.id],
          cloud: [round(cloud.position[0]), cloud.moving, round(cloud.lifetime)],
          crate: [crate.velocity, crate.gravityScale],
          published: mods.read("a:kept"),
        }));
      }
      export function on_tick({ tick }) {
        if (tick === 61) storage.delete("dropped");
        if (tick === 90) signals.send("queued", { at: tick });
      }
      export function on_timer({ name, data }) { console.log("timer", name, JSON.stringify(data)); }
      export function on_join({ player }) { console.log("join", player.name); }
      export function on_leave({ player }) { console.log("leave", player.name); }
      export function on_contact({ target, other, edge }) { if (target === "zone") console.log(edge, other.kind); }`),
    { "door.glb": readFileSync(new URL("../../workshop/tutorial/doors/door.glb", import.meta.url)) },
  ),
  mod("b:ear", "", script(`export function on_signal({ from, name, data }) { console.log(from, name, data.at); }`)),
];

/** Ends on tick 90, with Ada in the zone and a signal on its way. */
export async function play(session) {
  const ada = await session.join("ada");
  await ada.teleport([0.5, 0, 20]);
  await session.step(90 - session.tick);
  await session.close();
}
