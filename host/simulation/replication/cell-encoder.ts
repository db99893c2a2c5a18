import { ROTATION, SCALE, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { LOOK_FIELDS } from "../../../sdk/fields.ts";
import type { Registry } from "../../sandbox/registry.ts";
import { BASELINE_SIZE, hasMotion, writeMotion } from "../../wire/baseline.ts";
import { BitWriter, zigzag } from "../../wire/bits.ts";
import { ByteWriter } from "../../wire/bytes.ts";
import { HANDOVER_ORDERS, Mask, Op, type PartChanges, Section } from "../../wire/packet.ts";
import { angleOf, Turn, turnComponent, turnOf } from "../../wire/turn.ts";
import type { World } from "../../world/world.ts";
import type { Cell, Snapshot } from "./cell.ts";
import type { LatestMoves } from "./latest-moves.ts";
import { PacedMoveWriter } from "./paced-moves.ts";
import { Tally } from "./tally.ts";

/** Writes cells in the layout that wire/packet.ts describes. */
export class CellEncoder {
  /** Every cell's changes in this send. */
  readonly out = new ByteWriter(1 << 16);
  /** The nodes that have changed since the last send, by slot. */
  readonly changedParts = new Map<number, Set<number>>();
  /** Each mod's bits in the sections that have been written since the last `divide`. */
  readonly tally: Tally;

  readonly #paced: PacedMoveWriter;
  readonly #bits = new BitWriter();
  /** The position and the uid of the section's last enter. */
  readonly #entered = new Float64Array(4);
  readonly #latest: LatestMoves;
  readonly #world: World;
  readonly #registry: Registry;

  constructor(world: World, registry: Registry, latest: LatestMoves, mods: number) {
    this.#latest = latest;
    this.#world = world;
    this.#registry = registry;
    this.tally = new Tally(mods);
    this.#paced = new PacedMoveWriter(world, latest, this.tally);
  }

  /** Writes the cell's queued ops. */
  writeOps(cell: Cell): void {
    const { out } = this;
    this.#begin(Section.cell, cell);
    let last = -1;
    for (const index of Int32Array.from(cell.changed).sort()) {
      const queued = cell.ops[index] as number;
      const op = queued & 3;
      const slot = cell.members[index] as number;
      const before = out.length;
      out.varint(1 + 4 * (index - last - 1) + op);
      last = index;
      if (op === Op.leave) out.u8(queued >> 2);
      else if (op === Op.update) this.#writeFields(cell, index, queued >> 2, this.changedParts.get(slot));
      else this.#writeEnter(cell, index, queued >> 2, true);
      this.tally.add(cell.payerOf(index), 8 * (out.length - before));
    }
    out.u8(0);
  }

  /** `indices` are ascending. */
  writePacedMoves(cell: Cell, indices: Int32Array): void {
    this.#begin(Section.paced, cell);
    this.out.u8(cell.pace);
    this.out.sized(this.#paced.write(cell, indices));
  }

  /** Each handover is a member's index in this cell, its new cell and its index there, ascending by the first. */
  writeHandovers(cell: Cell, handovers: readonly (readonly [index: number, to: Cell, there: number])[]): void {
    const bits = this.#bits;
    bits.begin((handovers.length + 1) * 4 * 64);
    bits.code(handovers.length, HANDOVER_ORDERS.count);
    const targets: Cell[] = [];
    let last = -1;
    for (const [index, to, there] of handovers) {
      const before = bits.bitLength;
      bits.code(index - last - 1, HANDOVER_ORDERS.skipped);
      const target = targets.indexOf(to);
      bits.code(target < 0 ? targets.length : target, HANDOVER_ORDERS.target);
      if (target < 0) {
        targets.push(to);
        bits.code(zigzag(to.id - cell.id), HANDOVER_ORDERS.cell);
      }
      bits.code(there, HANDOVER_ORDERS.index);
      this.tally.add(cell.payerOf(index), bits.bitLength - before);
      last = index;
    }
    this.#begin(Section.handover, cell);
    this.out.sized(bits.end());
  }

  /**
   * Encodes the full state of these members, for a peer that has none of them. Call after the cell's changes have been
   * written. `indices` are ascending.
   */
  encodeSnapshot(cell: Cell, indices: Iterable<number>): Snapshot {
    const start = this.#begin(Section.cell, cell);
    // A cell with no viewers does not keep its baselines up to date.
    const resetsBaseline = cell.viewers.size === 0;
    let isTickBound = false;
    let last = -1;
    for (const index of indices) {
      const slot = cell.members[index] as number;
      if (slot < 0) continue;
      const before = this.out.length;
      this.out.varint(1 + 4 * (index - last - 1) + Op.enter);
      last = index;
      this.#writeEnter(cell, index, 0, resetsBaseline);
      this.tally.add(cell.payerOf(index), 8 * (this.out.length - before));
      isTickBound ||= hasMotion(this.#latest.baselines, slot * BASELINE_SIZE, this.#world.tick);
    }
    this.out.u8(0);
    const bytes = this.out.subarray(start).slice();
    this.out.length = start;
    return { bytes, bill: this.tally.divide(bytes.length), isTickBound };
  }

  #begin(section: number, cell: Cell): number {
    const start = this.out.length;
    this.#entered.fill(0);
    this.out.u8(section);
    this.out.varint(cell.id);
    return start;
  }

  /** Unless `resetsBaseline` resets the baseline, it is sent as other peers know it, so that the same moves suit them all. */
  #writeEnter(cell: Cell, index: number, flags: number, resetsBaseline: boolean): void {
    const { out } = this;
    const { table } = this.#world;
    const { transforms } = table;
    const { baselines } = this.#latest;
    const { tick } = this.#world;
    const slot = cell.members[index] as number;
    const from = slot * TRANSFORM_SIZE;
    const at = slot * BASELINE_SIZE;
    const isStatic = table.archetype(slot).replication === "static";
    if (resetsBaseline || isStatic) this.#latest.resetBaseline(slot, transforms, tick);

    const parts = table.parts[slot];
    let mask = (isStatic ? flags : flags & ~Mask.pinned) | (parts ? Mask.parts : 0);
    if (hasMotion(baselines, at, tick)) mask |= Mask.motion;
    for (let part = 0; part < 3; part++) {
      if (transforms[from + ROTATION + part] !== 0) mask |= Mask.rotation;
      if (transforms[from + SCALE + part] !== 1) mask |= Mask.scale;
    }
    const fields = table.fields[slot];
    if (fields)
      for (const [bit, name] of LOOK_FIELDS.entries())
        if (fields[name] !== table.defaults(slot)[name]) mask |= Mask.look << bit;

    this.#writeSinceLastEnter(3, table.uid(slot));
    out.varint(table.archetypes[slot] as number);
    for (let axis = 0; axis < 3; axis++) this.#writeSinceLastEnter(axis, baselines[at + axis] as number);
    this.#writeFields(cell, index, mask, parts?.keys());
  }

  #writeSinceLastEnter(part: number, value: number): void {
    this.out.signed(value - (this.#entered[part] as number));
    this.#entered[part] = value;
  }

  #writeFields(cell: Cell, index: number, mask: number, nodes: Iterable<number> = []): void {
    const slot = cell.members[index] as number;
    const { out } = this;
    const { table } = this.#world;
    const { transforms } = table;
    const at = slot * TRANSFORM_SIZE;
    const turn = mask & Mask.rotation ? turnOf(transforms, at + ROTATION) : Turn.none;
    out.varint(mask | (turn === Turn.upright ? Mask.upright : 0));
    if (mask & Mask.motion) writeMotion(out, this.#latest.baselines, slot * BASELINE_SIZE, this.#world.tick);
    if (turn === Turn.upright) out.i16(angleOf(transforms, at + ROTATION));
    if (turn === Turn.free)
      for (let part = 0; part < 4; part++) out.i16(turnComponent(transforms, at + ROTATION + part));
    if (mask & Mask.scale) for (let part = 0; part < 3; part++) out.f32(transforms[at + SCALE + part] as number);
    if (mask >= Mask.look) {
      for (const [bit, name] of LOOK_FIELDS.entries()) {
        const value = table.read(slot)[name];
        // Null means the archetype's default, which is what a peer assumes when it is told nothing.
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
