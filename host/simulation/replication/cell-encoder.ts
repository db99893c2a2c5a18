import { ROTATION, SCALE, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { LOOK_FIELDS } from "../../../sdk/fields.ts";
import type { Registry } from "../../sandbox/registry.ts";
import { ByteWriter } from "../../wire/bytes.ts";
import { Mask, Op, type PartChanges, ROTATION_STEPS, Section, STEPS_PER_METRE } from "../../wire/packet.ts";
import { grown } from "../../world/changes.ts";
import type { EntityTable } from "../../world/entity-table.ts";
import type { Cell } from "./cell.ts";

/** Writes cells in the layout that wire/packet.ts describes, and remembers the position that peers were last sent. */
export class CellEncoder {
  /** Every encoding of this send. */
  readonly out = new ByteWriter(1 << 16);
  /** The nodes that have changed since the last send, by slot. */
  readonly changedParts = new Map<number, Set<number>>();
  /** In all, for each viewer, by the spawner's index plus one. */
  readonly bytesByMod: number[];

  readonly #shares = new WeakMap<object, readonly { readonly payer: number; readonly bytes: number }[]>();
  readonly #table: EntityTable;
  readonly #registry: Registry;
  /** In steps, three for each slot. */
  #sent = new Int32Array(3 * 256);

  constructor(table: EntityTable, registry: Registry, mods: number) {
    this.#table = table;
    this.#registry = registry;
    this.bytesByMod = new Array<number>(mods + 1).fill(0);
  }

  /** Whether it has moved by a whole step since it was last sent. */
  hasShifted(slot: number): boolean {
    const sent = this.#sent;
    return (
      this.#steps(slot, 0) !== sent[slot * 3] ||
      this.#steps(slot, 1) !== sent[slot * 3 + 1] ||
      this.#steps(slot, 2) !== sent[slot * 3 + 2]
    );
  }

  /** Its queued ops, which it then forgets. */
  encodeDelta(cell: Cell): void {
    const { out, bytesByMod } = this;
    const start = this.#begin(cell);
    let last = -1;
    for (const index of cell.changed.sort((a, b) => a - b)) {
      const queued = cell.ops[index] as number;
      const op = queued & 3;
      const slot = cell.members[index] as number;
      const before = out.length;
      out.varint(1 + 4 * (index - last - 1) + op);
      last = index;
      if (op === Op.leave) {
        out.u8(queued >> 2);
        continue;
      }
      if (op === Op.shift) this.#writeShift(slot);
      else if (op === Op.update) this.#writeFields(slot, queued >> 2, this.changedParts.get(slot));
      else this.#writeEnter(slot, queued >> 2);
      const payer = this.#table.owner(slot) + 1;
      bytesByMod[payer] = (bytesByMod[payer] as number) + (out.length - before) * cell.viewers.size;
    }
    out.u8(0);
    cell.delta = [start, out.length];
  }

  /** For a peer that has none of it. Call after `encodeDelta`. */
  encodeWhole(cell: Cell): readonly [number, number] {
    const start = this.#begin(cell);
    const shares: { readonly payer: number; bytes: number }[] = [];
    let last = -1;
    for (const [index, slot] of cell.members.entries()) {
      if (slot < 0) continue;
      const before = this.out.length;
      this.out.varint(1 + 4 * (index - last - 1) + Op.enter);
      last = index;
      this.#writeEnter(slot, Mask.pinned);
      const payer = this.#table.owner(slot) + 1;
      const share = shares.at(-1);
      if (share?.payer === payer) share.bytes += this.out.length - before;
      else shares.push({ payer, bytes: this.out.length - before });
    }
    this.out.u8(0);
    const whole = [start, this.out.length] as const;
    this.#shares.set(whole, shares);
    return whole;
  }

  /** Call for each peer who is sent what `encodeWhole` gave. */
  chargeWhole(whole: readonly [number, number]): void {
    for (const { payer, bytes } of this.#shares.get(whole) ?? [])
      this.bytesByMod[payer] = (this.bytesByMod[payer] as number) + bytes;
  }

  #begin(cell: Cell): number {
    const start = this.out.length;
    this.out.u8(Section.cell);
    this.out.varint(cell.id);
    return start;
  }

  #steps(slot: number, axis: number): number {
    return Math.round((this.#table.transforms[slot * TRANSFORM_SIZE + axis] as number) * STEPS_PER_METRE);
  }

  #writeShift(slot: number): void {
    const sent = this.#sent;
    for (let axis = 0; axis < 3; axis++) {
      const steps = this.#steps(slot, axis);
      this.out.signed(steps - (sent[slot * 3 + axis] as number));
      sent[slot * 3 + axis] = steps;
    }
  }

  #writeEnter(slot: number, flags: number): void {
    const table = this.#table;
    const transform = table.transform(slot);
    const parts = table.parts[slot];
    let mask = Mask.position | flags | (parts ? Mask.parts : 0);
    if (table.archetype(slot).replication !== "static") mask &= ~Mask.pinned;
    if (transform[ROTATION] !== 0 || transform[ROTATION + 1] !== 0 || transform[ROTATION + 2] !== 0)
      mask |= Mask.rotation;
    if (transform[SCALE] !== 1 || transform[SCALE + 1] !== 1 || transform[SCALE + 2] !== 1) mask |= Mask.scale;
    const fields = table.fields[slot];
    if (fields)
      for (const [bit, name] of LOOK_FIELDS.entries())
        if (fields[name] !== table.defaults(slot)[name]) mask |= Mask.look << bit;

    if (slot * 3 >= this.#sent.length) this.#sent = grown(this.#sent, slot * 3 + 3);
    this.#sent.fill(0, slot * 3, slot * 3 + 3);
    this.out.varint(table.uid(slot));
    this.out.varint(table.archetypes[slot] as number);
    this.#writeFields(slot, mask, parts?.keys());
  }

  #writeFields(slot: number, mask: number, nodes: Iterable<number> = []): void {
    const { out } = this;
    const table = this.#table;
    const { transforms } = table;
    const at = slot * TRANSFORM_SIZE;
    const turn = (part: number): number =>
      Math.round(Math.max(-1, Math.min(1, transforms[at + ROTATION + part] as number)) * ROTATION_STEPS);
    const upright = mask & Mask.rotation && turn(0) === 0 && turn(2) === 0;
    out.varint(mask | (upright ? Mask.upright : 0));
    if (mask & Mask.position) this.#writeShift(slot);
    if (mask & Mask.rotation) for (let part = upright ? 1 : 0; part < 4; part += upright ? 2 : 1) out.i16(turn(part));
    if (mask & Mask.scale) for (let part = 0; part < 3; part++) out.f32(transforms[at + SCALE + part] as number);
    if (mask >= Mask.look) {
      for (const [bit, name] of LOOK_FIELDS.entries()) {
        const value = table.read(slot)[name];
        // Null is the archetype's own, as for a peer that was never told otherwise.
        if (mask & (Mask.look << bit))
          out.json(name === "visible" && value === table.defaults(slot).visible ? null : value);
      }
    }
    if (mask & Mask.parts) {
      const scene = this.#registry.sceneOf(table.archetypes[slot] as number);
      const changes: PartChanges = [...nodes].map((node) => [
        scene?.nodes[node]?.fileIndex ?? 0,
        table.parts[slot]?.get(node) ?? {},
      ]);
      out.text(
        JSON.stringify(changes, (_, value: unknown) =>
          typeof value === "number" ? Math.round(value * 1e5) / 1e5 : value,
        ),
      );
    }
  }
}
