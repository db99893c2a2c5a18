import * as fc from "fast-check";
import { expect, test } from "vitest";
import { glbOf } from "../support/glb.ts";
import { linksOf } from "../support/links.ts";
import { box, script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

const VIEW = 40;
const BUSY_SENDS = 75;

/** Everything that a mod can do to what a peer sees, in a crowd that fills several cells of a square. */
const CHURN = script(`
  const pick = (list) => list[Math.floor(Math.random() * list.length)];
  const upTo = (reach) => (Math.random() * 2 - 1) * reach;
  const spot = () => { const reach = pick([12, 12, 90]); return [upTo(reach), 3, upTo(reach)]; };
  const text = () => String(Math.random()).padEnd(Math.random() * 200, ".");
  let count = 0;
  const spawn = (kind = pick(["static", "dynamic", "dynamic", "model"]), id = "e" + count++) =>
    ({ id, kind, it: Entity.ensure(id, kind, { position: spot() }), way: kind !== "static" && Math.random() < 0.3 ? [upTo(0.2), 0, upTo(0.2)] : null });
  const ACTS = [
    ({ it }) => { it.label = text(); },
    ({ it }) => { it.label = text(); },
    ({ it }) => { it.color = pick([null, "#ff0000"]); },
    ({ it }) => { it.visibleTo = pick([null, null, [], Player.all().slice(0, 1)]); },
    ({ it, kind }) => { if (kind !== "static") it.position = spot(); },
    ({ it, kind }) => { if (kind !== "static") it.yaw = upTo(3); },
    ({ it, kind }) => { if (kind !== "static") it.scale = pick([1, 2, 2, 2, 90]); },
    ({ it, kind }) => { if (kind === "model") it.part(pick(["a", "b"])).label = text(); },
    ({ id, kind }) => { Entity.ensure(id, kind, { position: spot() }); },
    (one) => { one.way = null; },
    (one) => { one.it.despawn(); Object.assign(one, spawn()); },
  ];
  let all = [];
  export function on_tick({ tick }) {
    if (tick > ${3 * BUSY_SENDS}) return;
    while (all.length < 700) all.push(spawn());
    // Calm spells let links catch up, and whole cells be kept for later.
    if (tick % 90 > 60) return;
    for (const { it, way } of all) if (way) it.position = vec.add(it.position, way);
    for (let left = pick([0, 3, 120]); left > 0; left--) pick(ACTS)(pick(all));
    for (const player of Player.all()) {
      const id = pick(["a", "b", "c"]);
      if (Math.random() < 0.2) player.hide(id);
      else player.showHud(id, { items: [{ text: text() }, { text: text() }] });
      if (Math.random() < 0.1) player.color = pick(["#ff0000", "#00ff00", null]);
    }
    say(String(tick));
  }`);

const MANIFEST = [
  ...["static", "dynamic"].map((name) => box(name, [1, 1, 1], `replication = "${name}"`, "solid = false")),
  '[[declares.archetype]]\nid = "model"\nscene = "model.glb"\nsolid = false',
].join("");
const FILES = { "model.glb": glbOf(["a", "b"].map((name) => ({ name, box: [1, 1, 1] }))) };
const MODS = ["test:one", "test:two"];

const coordinate = fc.integer({ min: -100, max: 100 });
const budget = fc.constantFrom(0, 0, 300, 2000, 10_000, 500_000).map((bytes) => ["budget", { bytes }]);
const happening = fc.oneof(
  { weight: 30, arbitrary: fc.constant(null) },
  { weight: 12, arbitrary: budget },
  { weight: 3, arbitrary: fc.tuple(coordinate, coordinate).map(([x, z]) => ["place", { position: [x, 0, z] }]) },
  { weight: 1, arbitrary: fc.constantFrom(["pause"], ["resume"], ["resume"]) },
);

/** What is wrong in a peer's mirror, by the world's own tables. */
function faultsOf({ name, mirror }, { table, players }) {
  const player = players.byId(name);
  const faults = [];
  const check = (what, shown, real) => {
    if (JSON.stringify(shown) !== JSON.stringify(real)) faults.push({ name, what, shown, real });
  };
  const seen = new Set();
  for (const slot of table.slots()) {
    if (!table.isAlive(slot)) continue;
    const [uid, { label, color, audience }, real] = [table.uid(slot), table.read(slot), [...table.transform(slot)]];
    const shown = mirror.entities.get(uid);
    if (audience && !audience.includes(name)) continue;
    seen.add(uid);
    if (audience || Math.hypot(real[0] - player.position[0], real[2] - player.position[2]) <= VIEW)
      check(`${uid} is there`, shown !== undefined, true);
    if (!shown) continue;
    const transform = [...shown.position, ...shown.rotation, ...shown.scale];
    check(
      `${uid}'s transform`,
      transform.map((part, at) => (Math.abs(part - real[at]) < 0.00251 ? real[at] : part)),
      real,
    );
    check(`${uid}'s look`, [shown.label, shown.color], [label, color]);
    check(`${uid}'s parts`, [...shown.parts].sort(), [...(table.parts[slot] ?? [])].sort());
  }
  check(
    "ghosts",
    [...mirror.entities.keys()].filter((uid) => !seen.has(uid)),
    [],
  );
  const views = [...player.ui.values()].flatMap((byId) => [...byId].map((entry) => JSON.stringify(entry)));
  check("views", [...mirror.views.values()].map(({ id, view }) => JSON.stringify([id, view])).sort(), views.sort());
  for (const other of players.present)
    check(`${other.id}'s colour`, mirror.players.get(other.id)?.color, other.setting("color"));
  return faults;
}

test.each([1, 3, 6, 8, 14, 15])(
  "whatever its link had room for, a peer ends with exactly the right view (seed %i)",
  async (seed) => {
    const session = { view_distance: VIEW, moves_per_send: seed % 2 === 0 ? 20 : 500 };
    const { world, send, join, logsOf } = await linksOf(
      MODS.map((id) => mod(id, MANIFEST, CHURN, FILES)),
      { session, seed },
    );
    // With one that follows everything, no cell is ever unwatched, so only some runs have one.
    const witness = seed % 3 === 0 ? [join("witness")] : [];
    const peers = ["ada", "bob", "cyd"].map((name) => join(name, { budget: 2000 }));
    const happenings = await fc.sample(happening, { seed, numRuns: BUSY_SENDS * peers.length, unbiased: true });
    let behind = 0;
    for (let count = 0; count < BUSY_SENDS; count++) {
      for (const peer of peers) {
        const input = happenings.pop();
        if (input) peer.input(...input);
        if (input?.[0] === "pause" || input?.[0] === "resume") peer.isPaused = input[0] === "pause";
      }
      send();
      if (count % 15 === 10)
        behind += peers.filter((peer) => faultsOf(peer, world).some(({ what }) => /look/.test(what))).length;
    }
    for (const peer of peers) {
      if (peer.isPaused) peer.input("resume");
      peer.input("budget", { bytes: 8000 });
    }
    send(60);

    expect(behind, "how often a peer was seen with old labels").toBeGreaterThan(0);
    expect([...witness, ...peers].flatMap((peer) => faultsOf(peer, world)).slice(0, 5)).toEqual([]);
    const ticks = Array.from({ length: 3 * BUSY_SENDS }, (_, at) => at + 1).filter((tick) => tick % 90 <= 60);
    for (const { notices } of peers)
      for (const id of MODS)
        expect(notices.filter(({ type, mod }) => type === "say" && mod === id).map(({ text }) => Number(text))).toEqual(
          ticks,
        );
    expect(MODS.flatMap(logsOf).filter((line) => !line.includes("held back"))).toEqual([]);
  },
);
