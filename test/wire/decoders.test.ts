import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Mirror } from "../../host/peer/mirror.ts";
import { cleanName, readHello } from "../../host/server/peers/hello.ts";
import { BEND_BITS } from "../../host/wire/bend.ts";
import { BitReader, BitWriter, zigzag } from "../../host/wire/bits.ts";
import { ByteWriter, WireError } from "../../host/wire/bytes.ts";
import { MoveCode } from "../../host/wire/move-codes.ts";
import { Mask, Op, Section, writeNotice, writeOwnState } from "../../host/wire/packet.ts";
import { MOST_CHAT_SENT, readPeerMessages, roundAxis, writePeerMessage } from "../../host/wire/peer-messages.ts";
import { Turn } from "../../host/wire/turn.ts";

const RUNS = { seed: 7, numRuns: 2000 };
const within = (most: number) => fc.double({ min: -most, max: most, noNaN: true });
const aim = { yaw: within(3.14), pitch: within(1.57) };
const text = fc.string({ unit: "grapheme", maxLength: 12 });
const kind = (type: string, fields) => fc.record({ type: fc.constant(type), ...fields });
const intentions = fc.array(
  fc.oneof(
    kind("move", { sequence: fc.nat(), x: within(1), z: within(1), jump: fc.boolean(), hold: fc.boolean(), ...aim }),
    kind("use", aim),
    kind("action", { action: fc.nat(), pressed: fc.boolean(), ...aim }),
    kind("chat", { text }),
    kind("ui", { mod: text, view: text, button: text }),
    kind("ui", {
      mod: text,
      view: text,
      button: text,
      values: fc.dictionary(text, fc.oneof(text, within(1e9), fc.boolean())),
    }),
  ),
);

function written(write: (out: ByteWriter) => void) {
  const out = new ByteWriter();
  write(out);
  return out.subarray();
}

const encode = (messages) => written((out) => messages.forEach((message) => void writePeerMessage(out, message)));

/** Pure noise rarely gets past the first tag, so most cases are good bytes with a few changed, or cut short. */
function damaged(good: fc.Arbitrary<Uint8Array>) {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  const edited = fc.tuple(good, edits, fc.option(fc.nat(), { freq: 2 })).map(([bytes, changes, cut]) => {
    const copy = bytes.slice();
    for (const [at, value] of changes) copy[at % copy.length] = value;
    return cut === null ? copy : copy.subarray(0, cut % (copy.length + 1));
  });
  return fc.oneof(fc.uint8Array({ maxLength: 200 }), { arbitrary: edited, weight: 4 });
}

/** Any error but a `WireError` fails, and so does a run that never saw both outcomes. */
async function feed(bytes: fc.Arbitrary<Uint8Array>, decode: (bytes: Uint8Array) => void) {
  const seen = { read: 0, refused: 0 };
  const property = fc.property(bytes, (each) => {
    try {
      decode(each);
      seen.read++;
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      seen.refused++;
    }
  });
  await fc.assert(property, RUNS);
  expect(Math.min(seen.read, seen.refused)).toBeGreaterThan(100);
}

test("a peer's intentions arrive as they were sent, to the wire's precision", async () => {
  const near = (key: string, value) =>
    key in aim ? expect.closeTo(value, 3) : key === "x" || key === "z" ? roundAxis(value) + 0 : value;
  const property = fc.property(intentions, (messages) => {
    const expected = messages.map((each) => Object.fromEntries(Object.entries(each).map(([k, v]) => [k, near(k, v)])));
    expect(readPeerMessages(encode(messages))).toEqual(expected);
  });
  await fc.assert(property, { ...RUNS, numRuns: 200 });
});

test("any bytes from a peer are refused, or are intentions within their ranges", async () => {
  const most = { x: 1, z: 1, yaw: Math.PI, pitch: Math.PI / 2, sequence: 2 ** 48 };
  await feed(damaged(intentions.map(encode)), (bytes) => {
    for (const message of readPeerMessages(bytes)) {
      for (const key in most) if (key in message) expect(Math.abs(message[key])).toBeLessThanOrEqual(most[key]);
      if (message.type === "chat") expect(message.text.length).toBeLessThanOrEqual(MOST_CHAT_SENT);
    }
  });
});

/** One entry, which also bends and turns. */
function pacedBlock(step: number) {
  const bits = new BitWriter();
  bits.begin(400);
  bits.code(1, 4);
  bits.bits(0, 21);
  bits.code(0, 0);
  bits.bits((1 << BEND_BITS) | 7, 1 + BEND_BITS);
  for (const value of [zigzag(step), 0, 1]) bits.code(value, 0);
  for (const value of [Turn.upright, 0]) bits.code(value, 0);
  bits.bits(step & 0xffff, 16);
  bits.code(Turn.none, 0);
  return bits.end();
}

test("numbers of any width come out of a run of bits as they went in", () => {
  const codes = fc.array(fc.tuple(fc.nat(2 ** 29 - 1), fc.nat(29), fc.nat(15)));
  const property = fc.property(codes, (given) => {
    const bits = new BitWriter();
    bits.begin(given.length * 60);
    for (const [value, narrower, order] of given) bits.code(value >> narrower, order);
    const reader = new BitReader(bits.end());
    expect(given.map(([, , order]) => reader.code(order))).toEqual(given.map(([value, narrower]) => value >> narrower));
  });
  return fc.assert(property, { ...RUNS, numRuns: 300 });
});

test("any bytes from a host are refused, or leave a mirror whose entities are somewhere", async () => {
  const packets = fc.tuple(fc.jsonValue({ maxDepth: 2 }), fc.integer({ min: -999, max: 999 })).map(([json, step]) =>
    written((out) => {
      const varints = (...values: number[]) => values.forEach((value) => void out.varint(value));
      const position = () => [step, 0, 1].forEach((value) => void out.signed(value));
      varints(1, Section.reset);
      out.json({ archetypes: ["a", "b"] });
      varints(Section.cell, 0, 1 + Op.enter, 10, 0);
      position();
      varints(Mask.parts | Mask.look);
      out.json(json);
      out.json([[0, { color: json }]]);
      varints(1 + Op.enter, 2, 1, 0, 0, 0, Mask.motion, 3, 3, 1, 2, 3, 0, Section.paced, 0, 18);
      out.sized(pacedBlock(step));
      out.raw(Uint8Array.of(Section.moves, 0, MoveCode.skip + 1, 121, MoveCode.end));
      out.raw(Uint8Array.of(Section.near, 5, MoveCode.upright, 1, 2, MoveCode.large));
      position();
      out.raw(Uint8Array.of(0, Section.near, MoveCode.leave, 0, Section.handover, 0));
      out.sized(Uint8Array.of(0b1001_1000, 0b1010_0101, 0b0000_0100));
      varints(Section.cell, 0, 1 + 4 + Op.leave, 1, 0, Section.drop, 3, Section.self);
      writeOwnState(out, { sequence: 1, position: [0, 1, 2], velocity: [0, 0, 0], grounded: true, speed: 1, focus: 5 });
      writeNotice(out, { type: "roster", players: [{ id: "a", name: "b", color: json }], left: [json] });
      writeNotice(out, { type: "ui", mod: "a", id: "b", view: json });
    }),
  );
  await feed(damaged(packets), (bytes) => {
    const mirror = new Mirror((name) => name === "a");
    mirror.apply(bytes);
    for (const { position, rotation, scale } of mirror.entities.values())
      expect([...position, ...rotation, ...scale].every(Number.isFinite)).toBe(true);
  });
});

test("a notice whose text is not text is refused, since peers print it", () => {
  const odd = { toString: null };
  for (const notice of [
    { type: "say", mod: "a", text: odd },
    { type: "chat", name: odd, text: "" },
    { type: "warning" },
    { type: "ui", mod: odd, id: "", view: null },
    { type: "roster", players: [{ id: "a", name: odd }], left: [] },
  ]) {
    const packet = written((out) => [out.varint(1), writeNotice(out, notice)]);
    expect(() => new Mirror(() => true).apply(packet), notice.type).toThrow(WireError);
  }
});

test("any hello is refused with a sentence, or has a clean name", async () => {
  const or = (good) => fc.oneof({ arbitrary: good, weight: 8 }, fc.jsonValue({ maxDepth: 2 }));
  const hello = fc.record({
    type: or(fc.constant("hello")),
    protocol: or(fc.constant(1)),
    name: or(fc.string({ unit: "binary", maxLength: 60 })),
    token: or(fc.constant("a long enough secret")),
    mods: or(
      fc.array(or(fc.record({ id: or(text), version: text, hash: text, files: or(fc.constant([])) })), {
        maxLength: 2,
      }),
    ),
  });
  const property = fc.property(
    fc.oneof(
      fc.string(),
      hello.map((each) => JSON.stringify(each)),
    ),
    (sent) => {
      const read = readHello(sent);
      if ("reason" in read) expect(read.reason).toMatch(/\.$/);
      else expect([read.name, cleanName(read.name)]).toEqual([expect.stringMatching(/^\P{Cc}{1,32}$/u), read.name]);
    },
  );
  await fc.assert(property, { ...RUNS, numRuns: 500 });
});
