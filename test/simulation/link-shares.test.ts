import { describe, expect, test, vi } from "vitest";
import { CellEncoder } from "../../host/simulation/replication/cell-encoder.ts";
import { Lane, LinkShares } from "../../host/simulation/replication/link-shares.ts";
import { MAX_WAITING_NOTICES } from "../../host/simulation/replication/outbox.ts";
import { SNAPSHOT_BYTES_PER_SEND } from "../../host/simulation/replication/send-group.ts";
import { ByteWriter } from "../../host/wire/bytes.ts";
import { writePeerMessage } from "../../host/wire/peer-messages.ts";
import { COST } from "../../host/world/workload.ts";
import { glbOf } from "../support/glb.ts";
import { labelMod, linksOf, SIGN, ticksShown } from "../support/links.ts";
import { box, script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

/** 600 KB a second. */
const SLOW = 30_000;
/** The most that a cell of signs with the longest labels comes to. */
const CELL_BYTES = 128 * 220;

const everyTick = (id: string, code: string, manifest = SIGN, files = {}) =>
  mod(id, manifest, script(`export function on_tick({ tick }) { ${code} }`), files);
const HUDS = `for (const player of Player.all()) for (let view = 0; view < 4; view++)
  player.showHud("h" + view, { items: Array.from({ length: 28 }, () => ({ text: String(tick).padEnd(490, ".") })) });`;
const BEEP = ['[declares]\nsounds = ["beep.wav"]\n', { "beep.wav": "RIFF" }] as const;

function chat(peer, text: string) {
  const out = new ByteWriter();
  writePeerMessage(out, { type: "chat", text });
  peer.input("messages", { bytes: out.subarray() });
}
const heard = ({ notices }, type: string) => notices.filter((notice) => notice.type === type).map(({ text }) => text);

test("shares are max-min fair, whatever the size of a mod's items and however many lanes it uses", () => {
  const shares = new LinkShares();
  shares.budget = 10_000;
  const sent = [0, 0, 0, 0];
  const count = (payer: number, bytes: number | null) => {
    sent[payer] += bytes ?? 0;
    return bytes;
  };
  const endless = (payer: number, lane: number, bytes: number) => ({ payer, lane, take: () => count(payer, bytes) });
  for (let send = 0; send < 2000; send++) {
    const few = [500, 500];
    const queues = [
      { payer: 0, lane: Lane.changes, take: () => count(0, few.pop() ?? null) },
      endless(1, Lane.cells, 28_000),
      endless(2, Lane.views, 100),
      ...Object.values(Lane).map((lane) => endless(3, lane, 3000)),
    ];
    shares.beginSend();
    shares.serve(queues);
    expect(few, "the light mod never waits").toEqual([]);
  }
  expect(sent.map((bytes) => Math.round(bytes / 2000 / 100) * 100)).toEqual([1000, 3000, 3000, 3000]);
});

describe("a mod that sends more than a link carries", () => {
  test("gives way there alone, while chat and other mods arrive in every send, and is named once", async () => {
    const clock = everyTick(
      "test:clock",
      'for (const player of Player.all()) player.showHud("t", { items: [{ text: String(tick) }] }); if (tick % 3 === 0) say("at " + tick);',
    );
    const { world, send, join, logsOf } = await linksOf([
      labelMod("test:flood", 500, { until: 600 }),
      labelMod("test:calm", 10),
      clock,
    ]);
    const [slow, fast] = [join("slow", { budget: SLOW }), join("fast", { budget: 500_000 })];
    const lines = [];
    send(5);
    const before = slow.bytes;
    for (let count = 0; count < 180; count++) {
      if (count % 20 === 0) chat(fast, lines[lines.push(`line ${count}`) - 1]);
      send();
      expect(heard(slow, "chat")).toEqual(lines);
      expect(heard(slow, "say").at(-1)).toBe(`at ${world.tick}`);
      expect(slow.mirror.views.get("test:clock/t").view.items[0].text).toBe(String(world.tick));
      expect(ticksShown(slow.mirror, "test:calm")).toEqual(Array(10).fill(world.tick));
      expect(ticksShown(fast.mirror, "test:flood")).toEqual(Array(500).fill(world.tick));
      const shown = ticksShown(slow.mirror, "test:flood");
      expect(shown).toHaveLength(500);
      expect(world.tick - Math.min(...shown), "the ticks that its oldest label is behind").toBeLessThanOrEqual(30);
    }
    expect((slow.bytes - before) / (180 * SLOW)).toBeCloseTo(1, 1);
    send(30);
    expect(ticksShown(slow.mirror, "test:flood")).toEqual(Array(500).fill(600));
    expect(logsOf("test:flood")).toEqual([expect.stringMatching(/share of the connection to slow.*visibleTo/)]);
    expect([...logsOf("test:calm"), ...logsOf("test:clock")]).toEqual([]);
  });

  test("gets as much as another that does, be it labels, HUDs, spawns or moves", async () => {
    const spawns = `for (let at = 0; at < 40; at++) Entity.spawn("sign", { position: [at, 1, 3], label: "x".repeat(150) });
      for (const old of Entity.find().filter((it) => it.is("sign")).slice(0, -400)) old.despawn();`;
    const moves = `globalThis.all ??= Array.from({ length: 3000 }, () => Entity.spawn("sign", { position: [0, 1, 0] }));
      if (tick % 3 === 0) for (const it of all) it.position = [Math.random() * 30, 1, Math.random() * 30];`;
    const ids = ["test:labels", "test:huds", "test:spawns", "test:moves"];
    const mods = [labelMod(ids[0], 500), ...[HUDS, spawns, moves].map((code, at) => everyTick(ids[at + 1], code))];
    const { send, join, bytesOf } = await linksOf(mods);
    join("slow", { budget: 12_000 });
    send(150);
    for (const id of ids) expect(bytesOf(id) / (150 * 3000), id).toBeCloseTo(1.05, 0.6);
  });

  test("leaves nothing waiting of the HUDs that came and went meanwhile", async () => {
    const toasts = everyTick(
      "test:toasts",
      `for (const player of Player.all()) {
        if (tick <= 300) player.showHud("t" + tick, { items: Array.from({ length: 8 }, () => ({ text: ".".repeat(490) })) });
        if (tick > 4 && tick <= 300) player.hide("t" + (tick - 4));
      }`,
    );
    const { send, join } = await linksOf([toasts]);
    const slow = join("slow", { budget: 2000 });
    send(100 + 12);
    expect([...slow.mirror.views.values()].map(({ id }) => id).sort()).toEqual(["t297", "t298", "t299", "t300"]);
    expect(slow.notices.filter(({ type }) => type === "ui").length).toBeLessThan(150);
  });

  test("cannot hold the link up with one large piece, however many parts it changes", async () => {
    const model = glbOf(Array.from({ length: 30 }, (_, at) => ({ name: `p${at}`, box: [1, 1, 1] })));
    const manifest = '[[declares.archetype]]\nid = "model"\nscene = "model.glb"\nsolid = false';
    const code = `globalThis.all ??= Array.from({ length: 100 }, () => Entity.spawn("model", { position: [3, 1, 3] }));
      if (tick % 12 === 0) for (const it of all) for (let at = 0; at < 30; at++) it.part("p" + at).label = String(tick).padEnd(150, ".");`;
    const { send, join } = await linksOf([everyTick("test:parts", code, manifest, { "model.glb": model })]);
    join("slow", { budget: 5000 });
    const sizes = Array.from({ length: 40 }, () => send());
    expect(Math.max(...sizes)).toBeGreaterThan(10_000);
    expect(Math.max(...sizes)).toBeLessThan(2 * (8192 + CELL_BYTES));
  });

  test("cannot hold the link up by giving labels to a crowd that had none", async () => {
    const code = `globalThis.all ??= Array.from({ length: 500 }, () => Entity.spawn("sign", { position: [3, 1, 3] }));
      if (tick === 30) for (const it of all) it.label = "30".padEnd(200, ".");`;
    const { send, join } = await linksOf([everyTick("test:late", code)]);
    const slow = join("slow", { budget: 5000 });
    const sizes = Array.from({ length: 60 }, () => send());
    expect(Math.max(...sizes)).toBeLessThan(8192 + CELL_BYTES);
    expect(ticksShown(slow.mirror, "test:late")).toEqual(Array(500).fill(30));
  });

  test("is not named when the link has merely stalled, and neither is any other", async () => {
    const { send, join, logsOf } = await linksOf([labelMod("test:calm", 10)]);
    const ada = join("ada", { budget: 0 });
    send(100);
    expect(ada.bytes).toBeLessThan(20_000);
    expect(logsOf("test:calm")).toEqual([]);
  });
});

test.each([
  ["HUDs", HUDS],
  ["messages", 'say("x".repeat(400))'],
  ["sounds", 'playSound("beep.wav")'],
  ["players' colours", 'for (const player of Player.all()) player.color = "#" + (100 + tick)'],
  [
    "spawns and despawns",
    'globalThis.last?.despawn(); globalThis.last = Entity.spawn("sign", { position: [1, 1, 1] })',
  ],
  ["labels", 'Entity.ensure("it", "sign", { position: [1, 1, 1] }).label = String(tick)'],
  [
    "moves",
    'for (let at = 0; at < 50; at++) Entity.ensure("s" + at, "sign", { position: [at, 1, Math.random() * 40] })',
  ],
])("all the bytes of %s are counted to their mod", async (_, code) => {
  const mods = [everyTick("test:busy", code, BEEP[0] + SIGN, BEEP[1]), labelMod("test:idle", 5, { until: 0 })];
  const { send, join, bytesOf, logsOf } = await linksOf(mods, { session: { moves_per_send: 10 } });
  const peers = [join("ada"), join("bob", { position: [5, 0, 5] })];
  const totals = () => [peers[0].bytes + peers[1].bytes, bytesOf("test:busy"), bytesOf("test:idle")];
  send(22);
  const before = totals();
  send(20);
  const [received, busy, idle] = totals().map((total, at) => total - before[at]);
  expect(logsOf("test:busy")).toEqual([]);
  expect(busy).toBeGreaterThan(200);
  // Each packet begins with its tick, which is one byte here.
  expect(Math.abs(received - 2 * 20 - busy)).toBeLessThanOrEqual(1);
  expect(idle).toBe(0);
});

test("a patch pays for the bytes and the work of the creatures that it adds", async () => {
  const wild = mod("test:wild", box("bird", [1, 1, 1], 'replication = "high-frequency"', "solid = false"), undefined, {
    "data/spawn_categories/c.ron": 'SpawnCategory(id: "wild:c")',
    "data/spawn_rules/r.ron": `SpawnRule(id: "wild:r", archetype: "wild:bird", category: "wild:c", distance: (min: 5.0),
      density: (per_region: 100, category_per_region: 100))`,
    "data/spawners/s.ron": `Spawner(id: "wild:s", shape: Region(min: (5, 0, 5), max: (30, 4, 30)), source: Rules(["wild:r"]),
      max_alive: 2, cadence: 1, respawn: (catch_up_max: 4))`,
  });
  const patch = mod("test:more", "", undefined, { "data/spawners/s.update.ron": '(id: "wild:s", max_alive: 20)' });
  const { simulation, world, send, join, bytesOf } = await linksOf([wild, patch]);
  join("ada");
  send(200);
  expect(simulation.systems.spawners.report()[0].alive).toBe(20);
  const ids = ["test:wild", "test:more"];
  const before = ids.map(bytesOf);
  send(10);
  const [own, added] = ids.map((id, at) => bytesOf(id) - before[at]);
  expect(added / own).toBeCloseTo(18 / 2, 0);

  simulation.replicator.send(new ByteWriter(), true);
  const work = world.workload.loads().map(({ mod, otherMs }) => [simulation.host.at(mod).id, otherMs]);
  expect(Object.fromEntries(work)).toEqual({
    "test:wild": (2 * COST.change) / 1000,
    "test:more": (18 * COST.change) / 1000,
  });
});

describe("a peer that is sent nothing for a while", () => {
  const mods = [everyTick("test:talk", 'say("at " + tick)'), everyTick("test:beep", 'playSound("beep.wav")', ...BEEP)];

  test("gets the chat and the latest of each mod's messages afterwards, in order, but no old sounds", async () => {
    const { world, send, join } = await linksOf(mods);
    const [ada, bob] = [join("ada"), join("bob")];
    send();
    ada.input("pause");
    chat(bob, "first");
    send(200);
    chat(bob, "second");
    send();
    ada.notices.length = 0;
    ada.input("resume");
    send();
    const said = Array.from({ length: MAX_WAITING_NOTICES }, (_, at) => `at ${world.tick - at}`).reverse();
    const texts = ada.notices.flatMap(({ text }) => text ?? []);
    expect(texts).toEqual(["first", ...said.slice(0, -6), "second", ...said.slice(-6)]);
    expect(heard(ada, "sound")).toHaveLength(3);
  });

  test("gets none of it when the world was hidden, as in a recovery", async () => {
    const { send, join } = await linksOf(mods);
    const [ada, bob] = [join("ada"), join("bob")];
    send();
    ada.notices.length = 0;
    ada.input("hide");
    chat(bob, "again");
    send(5);
    ada.input("resume");
    send();
    expect(ada.notices.flatMap(({ text }) => text ?? [])).toEqual(["at 19", "at 20", "at 21"]);
  });
});

describe("a large first view", () => {
  const COUNT = 20_000;
  const field = everyTick(
    "test:field",
    `if (tick <= 50) for (let at = 0; at < ${COUNT / 50}; at++)
      Entity.spawn("sign", { position: [at * 0.4 - 80, 1, tick * 3 - 75], label: (tick + " " + at).padEnd(200, ".") });`,
  );

  test("comes nearest first at the link's pace, with no warning, and the peer is told when it has all", async () => {
    const { send, join, logsOf } = await linksOf([field]);
    send(20);
    const ada = join("ada", { budget: 50_000, position: [48, 0, 48] });
    const metres = ({ position: [x, , z] }) => Math.hypot(x - 48, z - 48);
    send(3);
    expect(ada.mirror.entities.size).toBeGreaterThan(500);
    expect(Math.max(...[...ada.mirror.entities.values()].map(metres))).toBeLessThan(23);
    while (ada.arrivals === 0) expect(send()).toBeLessThan(50_000 + CELL_BYTES);
    const whole = join("bob", { position: [48, 0, 48] });
    while (whole.arrivals === 0) send();
    expect(ada.mirror.entities.size).toBeGreaterThan(COUNT / 2);
    expect([ada.mirror.entities.size, ada.arrivals]).toEqual([whole.mirror.entities.size, 1]);
    expect(logsOf("test:field")).toEqual([]);
  });

  test("is encoded once for each send group of a hundred joiners, and no send grows with their number", async () => {
    const { send, join, bytesOf } = await linksOf([field]);
    send(20);
    let encoded = 0;
    const { encodeSnapshot } = CellEncoder.prototype;
    using _ = vi.spyOn(CellEncoder.prototype, "encodeSnapshot").mockImplementation(function (...args) {
      const result = encodeSnapshot.apply(this, args);
      encoded += result.bytes.length;
      return result;
    });
    const peers = [];
    for (let size = Infinity; size > 50_000; ) {
      while (peers.length < 100 && peers.push(join(`p${peers.length}`, { reads: false })) % 10 > 0);
      size = send();
      expect(size).toBeLessThan(3 * (SNAPSHOT_BYTES_PER_SEND + 34 * CELL_BYTES));
    }
    const view = bytesOf("test:field") / 100;
    expect(view).toBeGreaterThan(COUNT * 200);
    expect(Math.min(...peers.map(({ bytes }) => bytes))).toBeGreaterThan(view);
    expect(encoded / view).toBeLessThan(3.1);
  });
});
