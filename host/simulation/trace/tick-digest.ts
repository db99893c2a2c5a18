// What changed in one tick, small enough to keep for every tick, and exact enough to name what differs.
//
//   digest  varint count, (varint uid less the last, i16 hash)*, varint count, (text mod, varint hash)*, varint hash of all
import { TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import type { Fields } from "../../../sdk/fields.ts";
import type { ModHost } from "../../sandbox/mod-host.ts";
import { ByteReader, ByteWriter } from "../../wire/bytes.ts";
import { Change, TRANSFORM_CHANGES } from "../../world/changes.ts";

/** The first difference between two digests. Both are null when only the overall hash differs. */
export interface Mismatch {
  readonly uid: number | null;
  /** A mod whose `state`, `storage`, timers or published value differ. */
  readonly mod: string | null;
}

const SEED = 0x811c9dc5;

/** Call the result before each tick's changes are cleared. It lists only values that differ, however they were written. */
export function tickDigester(host: ModHost): () => Uint8Array {
  const { table } = host.world;
  const out = new ByteWriter();
  const hashes = new Map<number, { details: number; whole: number }>();
  const memories = new Map<string, readonly [state: string, published: string | null]>();
  for (const { memory } of host.mods) memory.writes = [];

  function changedEntities(): [uid: number, hash: number][] {
    const words = new Uint32Array(table.transforms.buffer);
    const changed: [number, number][] = [];
    for (const slot of table.changes.slots) {
      const uid = table.uid(slot);
      const before = hashes.get(uid);
      const onlyMoved = (table.changes.of(slot) & ~(TRANSFORM_CHANGES | Change.placed)) === 0;
      const details = before && onlyMoved ? before.details : hashDetails(slot);
      let whole = details;
      for (let word = 0; word < TRANSFORM_SIZE * 2; word++)
        whole = mix(whole, words[slot * TRANSFORM_SIZE * 2 + word] as number);
      if (whole !== before?.whole) changed.push([uid, whole]);
      if (table.isAlive(slot)) hashes.set(uid, { details, whole });
      else hashes.delete(uid);
    }
    return changed;
  }

  function hashDetails(slot: number): number {
    const entityData = host.entityData
      .modsOf(slot)
      .flatMap(({ id, memory }) => (memory.entityData.has(slot) ? [id, memory.entityData.get(slot)] : []));
    // Compared by identity, so even an empty list is included. The format of recordings fixes what is hashed.
    const defaults = table.defaults(slot);
    const fields = Object.entries(table.fields[slot] ?? {}).filter(
      ([name, value]) => value !== defaults[name as keyof Fields],
    );
    return hashText(
      JSON.stringify([
        table.archetype(slot).name,
        table.isAlive(slot),
        Object.fromEntries(fields),
        [...(table.parts[slot] ?? [])],
        entityData,
      ]),
    );
  }

  function changedMods(): [id: string, hash: number][] {
    return host.mods.flatMap(({ id, memory }): [string, number][] => {
      const [state, published] = memories.get(id) ?? ["{}", null];
      const writes = memory.writes?.splice(0) ?? [];
      if (writes.length === 0 && state === memory.state && published === memory.published) return [];
      memories.set(id, [memory.state, memory.published]);
      return [[id, hashText(JSON.stringify([memory.state, memory.published, writes]))]];
    });
  }

  return (): Uint8Array => {
    const entities = changedEntities().sort((a, b) => a[0] - b[0]);
    const mods = changedMods();
    let all = SEED;
    let last = 0;
    out.length = 0;
    out.varint(entities.length);
    for (const [uid, hash] of entities) {
      out.varint(uid - last);
      out.i16(hash >>> 16);
      last = uid;
      all = mix(all, hash);
    }
    out.varint(mods.length);
    for (const [id, hash] of mods) {
      out.text(id);
      out.varint(hash);
    }
    out.varint(all);
    return out.subarray();
  };
}

/** Null when they are the same. */
export function compareDigests(recorded: Uint8Array, replayed: Uint8Array): Mismatch | null {
  if (Buffer.compare(recorded, replayed) === 0) return null;
  const [a, b] = [readDigest(recorded), readDigest(replayed)];
  const [uid = null] = differingKeys(a.entities, b.entities).sort((x, y) => x - y);
  const [mod = null] = differingKeys(a.mods, b.mods);
  return { uid, mod };
}

function differingKeys<Key>(a: ReadonlyMap<Key, number>, b: ReadonlyMap<Key, number>): Key[] {
  return [...a.keys(), ...b.keys()].filter((key) => a.get(key) !== b.get(key));
}

function readDigest(bytes: Uint8Array): { entities: Map<number, number>; mods: Map<string, number> } {
  const reader = new ByteReader(bytes);
  const entities = new Map<number, number>();
  const mods = new Map<string, number>();
  for (let count = reader.varint(), uid = 0; count > 0; count--) {
    uid += reader.varint();
    entities.set(uid, reader.i16());
  }
  for (let count = reader.varint(); count > 0; count--) mods.set(reader.text(), reader.varint());
  return { entities, mods };
}

function mix(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0;
}

function hashText(text: string): number {
  let hash = SEED;
  for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
  return hash;
}
