import { expect, test } from "vitest";
import { Mirror } from "../../host/peer/mirror.ts";
import { ByteReader } from "../../host/wire/bytes.ts";
import { SEND_GROUP_PEERS } from "../../host/wire/packet.ts";
import { simulationsOf } from "../sandbox/support.ts";
import { box, script } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

const STOP_AT = 420;
const VIEW = 70;
/** Half of the coarsest precision, and the rounding to steps. */
const COARSE = 0.163;
const EXACT = 0.00251;

const SWARM = script(`
  const upTo = (reach) => (Math.random() * 2 - 1) * reach;
  const spot = () => [upTo(110), 3, upTo(110)];
  const way = () => (Math.random() < 0.2 ? [0, 0, 0] : [upTo(6), upTo(1), upTo(6)]);
  const spawn = () => ({ entity: Entity.spawn(Math.random() < 0.02 ? "eager" : "mover", { position: spot() }), way: way() });
  const ACTS = [
    (one) => { one.way = way(); },
    (one) => { one.way = way(); },
    (one) => { one.way = [upTo(40), 0, upTo(40)]; },
    (one) => { one.entity.yaw = upTo(4); },
    (one) => { one.entity.rotation = [upTo(1), upTo(1), upTo(1), 1]; },
    (one) => { one.entity.position = spot(); },
    (one) => { one.entity.color = "#f00"; },
    (one) => { one.entity.scale = Math.random() < 0.8 ? 2 : 90; },
    (one) => { one.entity.despawn(); Object.assign(one, spawn()); },
  ];
  let swarm = [];
  export function init() {
    swarm = Array.from({ length: 400 }, spawn);
  }
  export function on_tick({ dt, tick }) {
    if (tick > ${STOP_AT}) return;
    for (const one of swarm) {
      if (Math.random() < 0.01) ACTS[Math.floor(Math.random() * ACTS.length)](one);
      one.entity.position = vec.add(one.entity.position, vec.scale(one.way, dt));
    }
  }`);

const ARCHETYPES =
  box("mover", [1, 1, 1], "solid = false") + box("eager", [1, 1, 1], "solid = false", 'replication = "high-frequency"');

async function watchedSwarm(movesPerSend: number) {
  const config = { session: { view_distance: VIEW, moves_per_send: movesPerSend }, limits: { call_ms: 1000 } };
  const start = await simulationsOf([mod("test:swarm", ARCHETYPES, SWARM)], config);
  const { simulation, host, logsOf } = start({ clock: () => 0 });
  const { table, players } = host.world;
  const peers = [];
  /** What was true at each of the sends of the last second. */
  const history = [];
  const step = (flush: boolean, inputs) => {
    const output = new ByteReader(simulation.step({ ticks: 3, flush, inputs }));
    output.varint();
    while (!output.done) {
      const [peer, packet] = [peers[output.varint()], output.sized()];
      peer.bytes += packet.length;
      peer.mirror.apply(packet);
    }
    const live = [...table.slots()].filter((slot) => table.isAlive(slot));
    history.unshift(new Map(live.map((slot) => [table.uid(slot), [...table.transform(slot)]])));
    history.length = Math.min(history.length, 20);
  };
  const send = Object.assign((...inputs) => step(false, inputs), { completely: () => step(true, []) });
  const join = (position) => {
    const peer = peers.push({ mirror: new Mirror(() => true), bytes: 0, id: `p${peers.length}` }) - 1;
    return [
      { kind: "join", peer, id: `p${peer}`, name: `p${peer}` },
      { kind: "place", peer, position },
    ];
  };
  return { peers, history, send, join, logsOf, world: host.world, placeOf: ({ id }) => players.byId(id).position };
}

const isWithin = (mirrored, transform, metres) =>
  mirrored.position.every((part, axis) => Math.abs(part - transform[axis]) <= metres);
const isTurnedAs = (mirrored, transform) =>
  mirrored.rotation.every((part, axis) => Math.abs(part - transform[3 + axis]) < 1e-4);
const across = ([x, , z], to) => Math.hypot(x - to[0], z - to[2]);

test.each([1, 25])(
  "with %i moves a send, near movers are exact in every send, far ones under a second old, and all exact at rest",
  async (movesPerSend) => {
    const { peers, history, send, join, logsOf, world, placeOf } = await watchedSwarm(movesPerSend);
    const faults = [];
    const seen = { near: 0, behind: 0 };
    send(...join([0, 0, 0]), ...join([60, 0, -20]));
    while (world.tick < STOP_AT + 120) {
      const count = Math.min(world.tick, STOP_AT) / 3;
      // One strolls through the cells, one leaps about, one comes late, and one is paused for a while.
      const inputs = [{ kind: "place", peer: 0, position: [count * 0.6 - 50, 0, count * 0.4 - 30] }];
      if (count % 23 === 0) inputs.push({ kind: "place", peer: 1, position: [((count * 37) % 200) - 100, 0, 20] });
      if (count === 50) inputs.push(...join([-30, 0, 40]));
      if (count === 80 || count === 95) inputs.push({ kind: count === 80 ? "pause" : "resume", peer: 2 });
      send(...inputs);

      for (const peer of count >= 80 && count < 95 ? peers.slice(0, 2) : peers) {
        const fault = (what, uid) => faults.push(`tick ${world.tick}, ${peer.id}: ${uid} ${what}`);
        const place = placeOf(peer);
        for (const uid of peer.mirror.entities.keys()) if (!history[0].has(uid)) fault("is a ghost", uid);
        for (const [uid, now] of history[0]) {
          const mirrored = peer.mirror.entities.get(uid);
          if (across(now, place) <= 20) {
            seen.near++;
            if (!mirrored || !isWithin(mirrored, now, EXACT) || !isTurnedAs(mirrored, now)) fault("is near", uid);
          } else if (mirrored) {
            if (!isWithin(mirrored, now, EXACT)) seen.behind++;
            if (!history.some((then) => then.has(uid) && isWithin(mirrored, then.get(uid), COARSE)))
              fault("is stale", uid);
          } else if (history.every((then) => then.has(uid) && across(then.get(uid), place) <= VIEW))
            fault("is missing", uid);
        }
      }
    }
    expect(faults.slice(0, 10)).toEqual([]);
    expect(Math.min(seen.near, seen.behind)).toBeGreaterThan(1000);
    for (const { mirror } of peers) {
      const wrong = [...mirror.entities.values()].filter(
        (entity) =>
          !isWithin(entity, history[0].get(entity.uid), EXACT) || !isTurnedAs(entity, history[0].get(entity.uid)),
      );
      expect(wrong).toEqual([]);
    }
    expect(logsOf("test:swarm")).toEqual([]);
  },
);

test("with few movers in view, every one is exact in every send", async () => {
  const { peers, history, send, join } = await watchedSwarm(500);
  send(...join([0, 0, 0]));
  for (let count = 0; count < 40; count++) {
    send();
    const mirrored = [...peers[0].mirror.entities.values()];
    expect(mirrored.length).toBeGreaterThan(100);
    expect(mirrored.filter((entity) => !isWithin(entity, history[0].get(entity.uid), EXACT))).toEqual([]);
  }
});

test("a crowd is sent to over all the ticks of a send, and each of it has the whole world", async () => {
  const { peers, history, send, join } = await watchedSwarm(500);
  for (let count = 0; count <= 2 * SEND_GROUP_PEERS; count++) send(...join([count, 0, 0]));
  send();
  const [first, last] = [peers[0].mirror, peers.at(-1).mirror];
  expect(new Set(peers.map(({ mirror }) => mirror.tick % 3)).size).toBe(3);
  expect(peers.map(({ mirror }) => mirror.players.size)).toEqual(peers.map(() => peers.length));
  expect([...first.entities.values()].filter((one) => !isWithin(one, history[0].get(one.uid), EXACT))).toEqual([]);

  send.completely();
  expect(last.tick).toBe(first.tick);
  const near = [...history[0]].filter(([, transform]) => across(transform, [2 * SEND_GROUP_PEERS, 0, 0]) < VIEW);
  expect(near.length).toBeGreaterThan(100);
  expect(near.filter(([uid, transform]) => !isWithin(last.entities.get(uid), transform, EXACT))).toEqual([]);
});
