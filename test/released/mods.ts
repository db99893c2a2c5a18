// Mods that between them leave every kind of record in a save and a recording. They report what they find in the log.
import { readFileSync } from "node:fs";
import { box, script } from "../support/session.ts";
import { room, thing, worldFile, worldToml } from "../support/world.ts";
import { mod } from "../support/write-mods.ts";

const manifest = `
[declares]
roles = ["gamemode"]
[[declares.archetype]]
id = "door"
scene = "door.glb"
${box("zone", [2, 2, 2], "solid = false", "contact = true")}
${box("crate", [1, 1, 1], 'body = "dynamic"')}
${box("chest", [1, 1, 1], "interact = true", "components = { lock = { turns = 2 } }")}
${box("sheep", [0.5, 0.5, 0.5])}
[[declares.component]]
id = "lock"
fields = { turns = 1, keys = [] }
[[declares.action]]
id = "wave"
key = "q"
[[declares.command]]
id = "do"
${worldToml('load_radius = 8\nspawns = "Start"\n[declares.world.kinds]\nChest = "chest"')}`;

const yard = {
  version: 1,
  description: "A yard with a pond",
  seed: 7,
  cellSize: 8,
  legend: { g: "grass", s: "sand", o: null },
  cells: ["ggggggo", "gsggggg", "ggggggg", "ggggggg", "ggggggg", "ggggggg", "ggggggg"],
  heights: ["1111111", "1011111", "1111111", "1111111", "1111111", "1111111", [1, 1, 1, 1, 1, 1, 70]],
  water: [".......", ".1.....", ".......", ".......", ".......", ".......", "......."],
  spawns: [{ position: [0, 0], yaw: 1 }],
  markers: { well: [4, -4] },
  props: {},
};

/** For `modyard map place`. */
export const PROPS = {
  plinth: { kind: "box", position: [-6, 0], size: [1, 0.5, 1], color: "#999999" },
  hedge: { kind: "hedge", position: [-6, 4], end: [-2, 4], fields: { height: 2 } },
  felled: { kind: "chest", position: [-6, 3, -6], yaw: 1 },
};

const land = worldFile([
  room(
    "West",
    [0, 0],
    [thing("s", "Start", [2, 2]), thing("a", "Chest", [2, 4], { gold: 5, trap: true }), thing("b", "Chest", [9, 9])],
  ),
  room("East", [100, 0], [thing("c", "Chest", [4, 4], { gold: 1 })]),
  room("Held", [200, 0], [thing("d", "Chest", [4, 4])]),
]);

const server = `
import { box, defineMapObject, environment, joints, levels, map, MapObjectPlacement } from "modyard/sdk";
import * as z from "zod/mini";
defineMapObject("hedge", {
  placement: MapObjectPlacement.Line,
  fields: z.strictObject({ height: z.number() }),
  build: ({ placement, fields }) => ({ collider: { shape: box({ size: [placement.length, fields.height, 1] }) } }),
});
const onLand = () => map.name.endsWith("land");
const round = (value) => Math.round(value * 1000) / 1000;

export function init() {
  state.map = map.name;
  if (onLand()) return levels.load("Held");
  Entity.spawn("zone").despawn();
  environment.set({ hour: 5, daySeconds: 60, sky: "#88aaff", fog: { far: 50 }, ambient: 2 });
  const door = Entity.spawn("door", { position: [10.125, 0, 0], yaw: 1, scale: 2, label: "Tür 🚪", color: "#112233" });
  door.setId("door").data = { locks: [1, { key: "brass" }] };
  door.light = { kind: "spot" };
  door.set("lock", { keys: ["brass"] });
  door.part("leaf").yaw = 0.5;
  door.part("leaf").color = "#ff0000";
  Entity.spawn("zone", { position: [0, 1, 20] }).setId("zone");
  Entity.spawn("zone", { visible: false }).setId("sign").attach(door, { offset: [0, 9, 0] });
  Entity.spawn("zone", { position: [0, 50, 0], lifetime: 4 }).setId("cloud").moveTo([600, 50, 0], { speed: 6 });
  Entity.spawn("chest", { position: [-20, 0.5, 12] }).setId("walker").walkTo([-16, 0.5, 12], { speed: 1 });
  Entity.spawn("crate", { position: [0, 90, 0], gravityScale: 0, velocity: [0, 0, 3], group: 2, ignoreGroups: [3] }).setId("crate");
  joints.add("tether", { kind: "rope", a: Entity.byId("crate"), anchor: [0, 90, 0], length: 1000 });
  Entity.byId("felled").despawn();
  Entity.byId("plinth").position = [-6, 2, 0];
  storage.set("best", { ada: 12.5 });
  storage.set("a \\"b\\" \\ud800", 1);
  storage.set("dropped", 1);
  timers.after("once", 3.5, { prize: 7 });
  timers.every("beat", 1.25);
  mods.publish({ open: true });
}

export function on_start({ reason, previousVersion }) {
  if (reason !== "restore" || onLand()) return;
  const [door, sign, cloud, walker, crate] = ["door", "sign", "cloud", "walker", "crate"].map((id) => Entity.byId(id));
  console.log(JSON.stringify({
    previousVersion, state, now: Date.now(), random: Math.random(),
    stored: storage.keys().map((key) => [key, storage.get(key)]),
    door: [door.position, round(door.yaw), door.scale, door.label, door.color, door.data],
    leaf: [round(door.part("leaf").yaw), door.part("leaf").color],
    sign: [sign.visible, sign.attachedTo.id],
    cloud: [round(cloud.position[0]), cloud.moving, round(cloud.lifetime)],
    walker: [round(walker.position[0]), walker.moving],
    crate: [crate.velocity, crate.gravityScale, crate.group, crate.ignoreGroups],
    props: [Entity.byId("plinth").position, Entity.byId("hedge").alive, Entity.byId("felled") ?? null],
    published: mods.read("pin:game"),
  }));
}

export function on_join({ player }) {
  console.log("join", player.name);
  player.speed = 1.5;
  player.set("lock", { turns: 3 });
  player.showPanel("menu", { title: "Menu", items: [{ button: "ok", label: "OK" }] });
  Entity.ensure("hat", "zone", { visibleTo: [player] }).attach(player, { offset: [0, 30, 0] });
}
export function on_leave({ player }) { console.log("leave", player.name); }
export function on_timer({ name, data }) { console.log("timer", name, JSON.stringify(data)); }
export function on_arrive({ target }) { console.log("arrived", target); }
export function on_level({ name, edge }) { console.log(name, edge); }
export function on_contact({ target, other, edge }) { if (target === "zone") console.log(edge, other.kind); }
export function on_action({ action, pressed }) { console.log(action, pressed); }
export function on_ui({ button }) { console.log("clicked", button); }
export function on_interact({ entity, target }) { console.log("pressed", target, JSON.stringify(entity.data)); }
export function on_chat({ text, args }) {
  if (args[0] === "loot") {
    const chest = Entity.byId("west/a");
    chest.data.gold = 0;
    delete chest.data.trap;
    chest.label = "Empty";
    chest.remove("lock");
    Entity.byId("west/b").despawn();
  } else if (args[0] === "cull") Entity.find("sheep")[0].despawn();
  else if (args[0] === "end") {
    storage.delete("dropped");
    signals.send("queued", { text });
  } else console.log("said", text);
}`;

const spawnData = {
  "data/spawn_categories/beast.ron": 'SpawnCategory(id: "game:cat/beast")',
  "data/spawn_rules/sheep.ron":
    'SpawnRule(id: "game:spawn/sheep", archetype: "game:sheep", category: "game:cat/beast", distance: (min: 1.0))',
  "data/spawners/fold.ron": `Spawner(id: "game:spawner/fold", shape: Region(min: (10, 0, -24), max: (14, 0, -20)),
    source: Rules(["game:spawn/sheep"]), max_alive: 2, cadence: "200ms", respawn: (delay: "1m", catch_up_max: 2))`,
};

export const MODS = {
  "pin:game": mod("pin:game", manifest, script(server), {
    "door.glb": readFileSync(new URL("../../workshop/tutorial/doors/door.glb", import.meta.url)),
    "maps/yard.json": JSON.stringify(yard, null, 2),
    "land.ldtk": land,
    "stone.png": readFileSync(new URL("../../workshop/games/dungeon/levels/tiles.png", import.meta.url)),
    ...spawnData,
  }),
  "pin:ear": mod(
    "pin:ear",
    "",
    script(`
      export function on_signal({ from, name, data }) { console.log(from, name, data.text); }
      export function on_chat({ text }) { if (text === "crash") new Array(2 ** 32 - 1).indexOf(1); }`),
  ),
  "pin:guest": mod(
    "pin:guest",
    `[needs]\n"pin:game" = "*"\n${box("tent", [1, 1, 1])}`,
    script(`
      export function init() {
        Entity.spawn("tent", { position: [20, 0.5, 20] }).setId("tent");
        Entity.find("pin:game/archetype/door")[0].setId("theirs").data.note = "kept";
        state.visits = 1;
        storage.set("key", "value");
        timers.after("late", 2);
      }
      export function on_start() { console.log(state.visits++, storage.get("key"), Entity.byId("theirs").data.note); }
      export function on_timer({ name }) { console.log(name); }
      export function on_leave({ player }) { console.log("leave", player.name); }`),
  ),
};
