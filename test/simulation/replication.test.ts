import { expect, onTestFinished, test } from "vitest";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { Harness } from "../../host/testing/harness.ts";
import { joinPlayer } from "../../host/testing/join-player.ts";
import { glbOf } from "../support/glb.ts";
import { labMod, labOf } from "../support/lab.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { mod, workshopWith } from "../support/workshop.ts";

const CLASSES = ["static", "dynamic", "high-frequency"];
const ARCHETYPES = CLASSES.map((name) => box(name, [1, 1, 1], `replication = "${name}"`, "solid = false")).join("");

test("a static instance costs bytes once, a still dynamic one none, and a high-frequency one every send", async () => {
  const { session, run } = await labOf(labMod("test:lab", ARCHETYPES));
  const ada = await session.join("ada");
  /** The bytes of each of the next sends. */
  const sends = async (count = 20) => {
    const sizes = [];
    while (sizes.length < count) {
      const before = ada.bytesReceived;
      await session.step(3 - (session.tick % 3));
      sizes.push(ada.bytesReceived - before);
    }
    return sizes;
  };
  const costOf = async (code: string) => {
    const before = ada.bytesReceived;
    await run(code);
    return ada.bytesReceived - before;
  };
  const none = new Array(20).fill(0);
  await session.step(30);
  expect(await sends(), "an empty world").toEqual(none);

  expect(await costOf('Entity.spawn("static", { position: [3, 1, 3] })')).toBeGreaterThan(0);
  expect(await sends(), "static").toEqual(none);

  expect(await costOf('kept.it = Entity.spawn("dynamic", { position: [3, 1, 3] })')).toBeGreaterThan(0);
  await run("kept.everyTick = () => { kept.it.position = [3, 1, 3] }");
  expect(await sends(), "dynamic, and written every tick to where it is").toEqual(none);
  await run("kept.everyTick = ({ tick }) => { kept.it.position = [3, 1 + tick / 60, 3] }");
  expect(Math.min(...(await sends())), "dynamic, and moving").toBeGreaterThan(0);

  await run("kept.everyTick = ({ tick }) => { kept.it.position = [3000, 1 + tick / 60, 3] }");
  expect(await sends(), "moving, beyond the view distance").toEqual(none);

  await run('kept.everyTick = undefined; Entity.spawn("high-frequency", { position: [3, 1, 3] })');
  expect(Math.min(...(await sends())), "high-frequency, and still").toBeGreaterThan(0);
});

test("a static instance that is moved warns its author once, and only a late joiner sees where it is", async () => {
  const { session, run, heard } = await labOf(labMod("test:lab", ARCHETYPES));
  const ada = await session.join("ada");
  await run('kept.it = Entity.ensure("it", "static", { position: [1, 1, 1] })');
  await run("kept.it.position = [2, 1, 1]");
  await run('kept.it.position = [-40, 1, 1]; kept.it.color = "#f00"; kept.it.label = "moved"; kept.it.visible = false');
  expect(await heard()).toEqual([
    expect.stringMatching(/^warn: .*test:lab\/archetype\/static.*replication = "dynamic"/),
  ]);

  const look = { color: "#ff0000", label: "moved", visible: false };
  const bob = await session.join("bob");
  expect(ada.entity("it")).toMatchObject({ position: [1, 1, 1], ...look });
  expect(bob.entity("it")).toMatchObject({ position: [-40, 1, 1], ...look });

  await run('Entity.ensure("it", "static", { position: [-41, 2, 1] })');
  for (const peer of [ada, bob])
    expect(peer.entity("it").position, "ensure places it for everyone").toEqual([-41, 2, 1]);
  await run("kept.it.despawn()");
  for (const peer of [ada, bob]) expect(peer.entity("it")).toBeUndefined();
});

test("a peer has what is near its player, and whatever is large enough to be seen from afar", async () => {
  const manifest = ARCHETYPES + box("mountain", [300, 100, 300], "solid = false");
  const { session, run } = await labOf(labMod("test:lab", manifest), { config: { session: { view_distance: 50 } } });
  const ada = await session.join("ada");
  const seen = () =>
    ada
      .entities()
      .filter(({ archetype }) => archetype.startsWith("test:"))
      .map(({ id }) => id);
  await run(
    'for (const x of [0, 49, 400]) Entity.ensure("at " + x, "dynamic", { position: [x, 0, 0] }); Entity.ensure("far", "mountain", { position: [900, 0, 0] })',
  );
  expect(seen()).toEqual(["at 0", "at 49", "far"]);
  await ada.teleport([420, 0, 0]);
  expect(seen()).toEqual(["at 400", "far"]);
  await run('Entity.byId("at 0").position = [410, 0, 0]; Entity.byId("at 400").position = [0, 0, 0]');
  expect(seen()).toEqual(["at 0", "far"]);
});

test("a paused peer is sent nothing, and has its whole view again once it is resumed", async () => {
  const busy = script(`export function on_tick({ tick }) {
    Entity.byId("at " + (tick - 10))?.despawn();
    Entity.ensure("at " + tick, "dynamic", { position: [tick, 0, 0] });
    for (const player of Player.all()) player.showHud("clock", { items: [{ text: "tick " + tick }] });
  }`);
  const harness = await Harness.open({ workshop: workshopWith(mod("test:busy", ARCHETYPES, busy)) });
  onTestFinished(() => harness.close());
  const [ada, bob] = [await joinPlayer(harness, "ada", {}), await joinPlayer(harness, "bob", {})];
  const [{ peer }] = harness.session.seats.values();

  harness.session.input({ kind: "pause", peer });
  const before = ada.bytesReceived;
  await harness.step(60);
  expect(ada.bytesReceived).toBe(before);
  harness.session.input({ kind: "resume", peer });
  await harness.step(1);
  expect(ada.entities()).toEqual(bob.entities());
  expect(ada.view("clock").items).toMatchObject([{ text: `tick ${harness.session.tick}` }]);
});

const CHURN = script(`
  const pick = (list) => list[Math.floor(Math.random() * list.length)];
  const upTo = (reach) => (Math.random() * 2 - 1) * reach;
  const spot = (reach) => [upTo(reach), upTo(5), upTo(reach)];
  const movable = (entity) => !entity.is("static") && !entity.attachedTo;
  const CHANGES = [
    (e) => { if (movable(e)) e.position = vec.add(e.position, spot(0.3)); },
    (e) => { if (movable(e)) e.position = vec.add(e.position, spot(0.001)); },
    (e) => { if (movable(e)) e.position = spot(150); },
    (e) => { if (movable(e)) e.yaw = upTo(4); },
    (e) => { if (movable(e)) e.rotation = [upTo(1), upTo(1), upTo(1), 1]; },
    (e) => { if (movable(e)) e.scale = pick([1, 2.5, 90]); },
    (e) => { if (movable(e)) e.moveTo(spot(100), { speed: 30, face: true }); },
    (e) => { e.color = pick([null, "#f00", "#12345678"]); },
    (e) => { e.visible = pick([true, false]); },
    (e) => { e.label = pick(["", "<b>é</b>"]); },
    (e) => { e.visibleTo = pick([null, null, []]); },
    (e) => { if (e.is("model")) e.part(pick(["a", "b"]))[pick(["position", "scale"])] = spot(2); },
    (e) => { if (e.is("model")) e.part(pick(["a", "b"])).color = pick([null, "#0f0"]); },
    (e) => e.despawn(),
  ];
  export function on_tick() {
    const all = Entity.find().filter((entity) => entity.archetype.startsWith("test:"));
    for (let count = Math.floor(Math.random() * 12); count > 0; count--) {
      if (all.length < 120) all.push(Entity.spawn(pick(["static", "dynamic", "high-frequency", "model"]), { position: spot(150) }));
      const entity = pick(all);
      if (entity.alive) pick(CHANGES)(entity);
    }
  }`);

test.each([1, 2])("a peer that has followed every update equals one that has just joined (seed %i)", async (seed) => {
  const manifest = `${ARCHETYPES}[[declares.archetype]]\nid = "model"\nscene = "model.glb"\nsolid = false`;
  const model = glbOf([{ name: "a", box: [1, 1, 1], children: [{ name: "b", box: [1, 1, 1] }] }]);
  const session = await sessionOf(mod("test:churn", manifest, CHURN, { "model.glb": model }), {
    seed,
    config: { session: { view_distance: 60 } },
  });
  const peers = [];
  onTestFinished(() => Promise.all(peers.map((peer) => peer.leave())));
  const join = async (name: string) => peers[peers.push(await NodePeer.join(session.url, { name })) - 1];
  const step = async (ticks: number) => {
    await Promise.all(peers.map((peer) => peer.sync()));
    await session.step(ticks);
    await Promise.all(peers.map((peer) => peer.sync()));
  };
  const follower = await join("follower");

  for (let round = 1; round <= 12; round++) {
    // There and back, so that the peer's view moves.
    for (const way of [1, -1]) {
      follower.walk(round % 4 === 0 ? way : 0, 0);
      await step(round % 4 === 0 ? 450 : 7 * round + seed);
    }
    follower.walk(0, 0);
    const joiner = await join("joiner");
    await step(1);
    const inView = (peer: NodePeer) => peer.entities().filter(({ position: [x, , z] }) => Math.hypot(x, z) < 59);
    expect(inView(joiner).length).toBeGreaterThan(3);
    expect(inView(follower)).toEqual(inView(joiner));

    const truth = await session.entities();
    for (const { archetype, position } of inView(joiner)) {
      const isIt = (real) =>
        real.archetype === archetype && real.position.every((part, axis) => Math.abs(part - position[axis]) <= 0.00251);
      expect(truth.some(isIt), `${archetype} at ${position}`).toBe(true);
    }
    await joiner.leave();
  }
  expect(takeLogs(session, "test:churn")).toEqual([]);
});
