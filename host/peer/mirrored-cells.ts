import { getOrCreate } from "../formats/multimap.ts";
import { beginBaseline, readMotion } from "../wire/baseline.ts";
import { BitReader, unzigzag } from "../wire/bits.ts";
import { type ByteReader, WireError } from "../wire/bytes.ts";
import { MoveCode } from "../wire/move-codes.ts";
import { HANDOVER_ORDERS, Mask, Op, SLOWEST_PACE, TICKS_PER_SEND } from "../wire/packet.ts";
import type { Extrapolation } from "./interpolation.ts";
import { blankBaseline, type CellMember, extrapolate, positionOf } from "./members.ts";
import { blankEntity, type MirroredEntity, readFields } from "./read-fields.ts";
import { readMove, readPacedMoves } from "./read-moves.ts";

export interface EntityListener {
  /** `spawned` is false when it only came into view. */
  added?(entity: MirroredEntity, spawned: boolean): void;
  /**
   * `onlyTransform` is true when nothing but its position, rotation or scale can have changed. An `extrapolation` comes
   * with a distant moving entity that will not be updated for a while.
   */
  changed?(entity: MirroredEntity, onlyTransform: boolean, extrapolation: Extrapolation | null): void;
  /** `despawned` is false when it only went out of view. */
  removed?(entity: MirroredEntity, despawned: boolean): void;
}

/** Gives an archetype's name by its index, and whether this peer has it. */
type Resolve = (index: number) => readonly [name: string, known: boolean];

/** The entities in a peer's cells, updated by the cell sections of each packet. */
export class MirroredCells {
  /** By uid, players' avatars included. */
  readonly entities = new Map<number, MirroredEntity>();

  readonly #resolve: Resolve;
  readonly #listener: EntityListener;
  readonly #cells = new Map<number, Map<number, CellMember>>();
  /** By cell: the members that it had when the host stopped sending its changes. */
  readonly #held = new Map<number, Set<CellMember>>();
  readonly #members = new Map<number, CellMember>();
  #near: CellMember[] = [];
  #leaving: CellMember[] = [];
  #tick = 0;
  #packet = 0;

  constructor(resolve: Resolve, listener: EntityListener) {
    this.#resolve = resolve;
    this.#listener = listener;
  }

  beginPacket(tick: number): void {
    this.#tick = tick;
    this.#packet++;
  }

  endPacket(): void {
    for (const { entity, cells, despawned } of this.#leaving) {
      if (cells > 0) continue;
      this.#members.delete(entity.uid);
      if (this.entities.delete(entity.uid)) this.#listener.removed?.(entity, despawned);
    }
    this.#leaving = [];
  }

  clear(): void {
    for (const cell of [...this.#cells.keys(), ...this.#held.keys()]) this.drop(cell);
    this.#near = [];
    this.endPacket();
  }

  drop(id: number): void {
    for (const member of this.#cells.get(id)?.values() ?? []) this.#leave(member);
    for (const member of this.#held.get(id) ?? []) this.#leave(member);
    this.#cells.delete(id);
    this.#held.get(id)?.clear();
    this.#held.delete(id);
  }

  hold(id: number): void {
    const held = this.#held.get(id) ?? new Set<CellMember>();
    for (const member of this.#cells.get(id)?.values() ?? []) {
      member.heldIn = held;
      held.add(member);
    }
    this.#cells.delete(id);
    if (held.size > 0) this.#held.set(id, held);
  }

  readOps(reader: ByteReader): void {
    const id = reader.varint();
    const cell = this.#cellOf(id);
    const last = { uid: 0, x: 0, y: 0, z: 0 };
    let index = -1;
    for (let head = reader.varint(); head > 0; head = reader.varint()) {
      index += Math.floor((head - 1) / 4) + 1;
      const op = (head - 1) % 4;
      const member = cell.get(index);
      if ((op === Op.enter) === (member !== undefined)) throwOutOfStep(id, index);
      if (!member) cell.set(index, this.#enter(reader, last));
      else if (op === Op.leave) {
        cell.delete(index);
        member.despawned = reader.u8() > 0;
        this.#leave(member);
      } else {
        const mask = reader.varint();
        readFields(reader, member.entity, mask);
        this.#notify(member, mask < Mask.parts);
      }
    }
    if (cell.size === 0) this.#cells.delete(id);
  }

  readMoves(reader: ByteReader): void {
    const id = reader.varint();
    const cell = this.#cells.get(id);
    for (let index = 0, code = reader.u8(); code !== MoveCode.end; code = reader.u8()) {
      if (code >= MoveCode.skip) {
        index += code - MoveCode.skip || reader.varint();
        continue;
      }
      const member = cell?.get(index) ?? throwOutOfStep(id, index);
      readMove(reader, code, this.#tick, member, member.baseline);
      this.#moved(member, null);
      index++;
    }
  }

  readPacedMoves(reader: ByteReader): void {
    const id = reader.varint();
    const ticks = reader.u8() * TICKS_PER_SEND;
    const cell = this.#cells.get(id);
    const memberAt = (index: number): CellMember => cell?.get(index) ?? throwOutOfStep(id, index);
    for (const member of readPacedMoves(new BitReader(reader.sized()), this.#tick, memberAt))
      this.#moved(member, extrapolate(member.baseline, this.#tick, ticks));
  }

  #moved(member: CellMember, extrapolation: Extrapolation | null): void {
    member.updatedIn = this.#packet;
    member.extrapolation = extrapolation;
    if (!member.nearBaseline) this.#show(member, member.baseline);
  }

  readHandovers(reader: ByteReader): void {
    const id = reader.varint();
    const from = this.#cells.get(id);
    const bits = new BitReader(reader.sized());
    const targets: Map<number, CellMember>[] = [];
    for (let left = bits.code(HANDOVER_ORDERS.count), index = -1; left > 0; left--) {
      index += bits.code(HANDOVER_ORDERS.skipped) + 1;
      const member = from?.get(index);
      const target = bits.code(HANDOVER_ORDERS.target);
      if (target === targets.length) targets.push(this.#cellOf(id + unzigzag(bits.code(HANDOVER_ORDERS.cell))));
      const to = targets[target];
      const there = bits.code(HANDOVER_ORDERS.index);
      if (!member || !to || to.has(there)) throwOutOfStep(id, index);
      from?.delete(index);
      to.set(there, member);
    }
    if (from?.size === 0) this.#cells.delete(id);
  }

  readNear(reader: ByteReader): void {
    const near = this.#near;
    for (let place = 0; place < near.length; ) {
      const member = near[place] as CellMember;
      const code = reader.u8();
      if (code === MoveCode.leave) {
        near[place] = near.at(-1) as CellMember;
        near.pop();
        this.#leaveNear(member);
      } else {
        this.#readNearMove(reader, code, member);
        place++;
      }
    }
    for (let uid = reader.varint(); uid > 0; uid = reader.varint()) {
      const member = this.#members.get(uid);
      if (!member || member.nearBaseline) throw new WireError(`entity ${uid} cannot join the near list`);
      member.nearBaseline = [...member.baseline];
      near.push(member);
      this.#readNearMove(reader, reader.u8(), member);
    }
  }

  #readNearMove(reader: ByteReader, code: number, member: CellMember): void {
    const baseline = member.nearBaseline as number[];
    readMove(reader, code, this.#tick, member, baseline);
    member.extrapolation = null;
    this.#show(member, baseline);
  }

  #leaveNear(member: CellMember): void {
    const baseline = member.nearBaseline as number[];
    member.nearBaseline = null;
    if (member.cells === 0) return;
    // Unless its cell has just updated it, the entity is extrapolated until the cell's next update.
    if (member.updatedIn === this.#packet) this.#show(member, member.baseline);
    else {
      member.extrapolation = extrapolate(baseline, this.#tick, SLOWEST_PACE * TICKS_PER_SEND);
      this.#notify(member, true);
    }
  }

  /** Reads an entity that enters a cell. `last` holds the previous enter's values, which this one is relative to. */
  #enter(reader: ByteReader, last: Record<"uid" | "x" | "y" | "z", number>): CellMember {
    last.uid += reader.signed();
    const { uid } = last;
    const [archetype, known] = this.#resolve(reader.varint());
    const baseline = blankBaseline();
    for (const axis of ["x", "y", "z"] as const) last[axis] += reader.signed();
    beginBaseline(baseline, 0, this.#tick, last.x, last.y, last.z);
    const mask = reader.varint();
    if (mask & Mask.motion) readMotion(reader, baseline, this.#tick);
    const entity = blankEntity(uid, archetype);
    entity.position = positionOf(baseline);
    readFields(reader, entity, mask);

    const updatedIn = this.#packet;
    const had = this.#members.get(uid);
    if (had) {
      const { position, rotation, scale } = mask & Mask.pinned && !had.heldIn ? had.entity : entity;
      const cells = had.heldIn?.delete(had) ? had.cells : had.cells + 1;
      Object.assign(had.entity, entity, { position, rotation, scale });
      Object.assign(had, { baseline, updatedIn, extrapolation: null, cells, heldIn: null });
      this.#notify(had, false);
      return had;
    }
    const member: CellMember = {
      entity,
      known,
      cells: 1,
      despawned: false,
      heldIn: null,
      baseline,
      updatedIn,
      nearBaseline: null,
      extrapolation: null,
    };
    this.#members.set(uid, member);
    if (known) {
      this.entities.set(uid, entity);
      this.#listener.added?.(entity, (mask & Mask.spawned) > 0);
    }
    return member;
  }

  #show(member: CellMember, baseline: readonly number[]): void {
    member.entity.position = positionOf(baseline);
    this.#notify(member, true);
  }

  #notify({ known, entity, extrapolation }: CellMember, onlyTransform: boolean): void {
    if (known) this.#listener.changed?.(entity, onlyTransform, extrapolation);
  }

  #leave(member: CellMember): void {
    member.cells--;
    this.#leaving.push(member);
  }

  #cellOf(id: number): Map<number, CellMember> {
    return getOrCreate(this.#cells, id, () => new Map());
  }
}

function throwOutOfStep(cell: number, index: number): never {
  throw new WireError(`cell ${cell} is out of step at ${index}`);
}
