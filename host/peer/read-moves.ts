// Reads moves, in the layouts that wire/packet.ts describes.
import { advanceBaseline, deltasBy, expectedWay } from "../wire/baseline.ts";
import { BEND_BITS, bentX, bentZ } from "../wire/bend.ts";
import { type BitReader, unzigzag } from "../wire/bits.ts";
import { type ByteReader, WireError } from "../wire/bytes.ts";
import { MoveCode, SMALL_MOVES } from "../wire/move-codes.ts";
import { readTurn, Turn } from "../wire/turn.ts";
import type { CellMember } from "./members.ts";

/** Reads the rest of an exact move that begins with `first`. Advances the baseline, and rotates the member's entity. */
export function readMove(
  reader: ByteReader,
  first: number,
  tick: number,
  member: CellMember,
  baseline: number[],
): void {
  let code = first;
  if (code === MoveCode.upright || code === MoveCode.free) {
    member.entity.rotation = readTurn(code === MoveCode.upright ? Turn.upright : Turn.free, () => reader.i16());
    code = reader.u8();
  }
  if (code > MoveCode.large) throw new WireError("a move is malformed");
  advance(baseline, tick, -1, (axis) =>
    code === MoveCode.large ? reader.signed() : (SMALL_MOVES[code * 3 + axis] as number),
  );
}

/** A `bend` of -1 is none. */
function advance(baseline: number[], tick: number, bend: number, residualOf: (axis: number) => number): void {
  const deltas = deltasBy(baseline, 0, tick);
  const wayX = expectedWay(baseline, 0, 0, deltas);
  const wayZ = expectedWay(baseline, 0, 2, deltas);
  const x = (baseline[0] as number) + (bend < 0 ? wayX : bentX(wayX, wayZ, bend)) + residualOf(0);
  const y = (baseline[1] as number) + expectedWay(baseline, 0, 1, deltas) + residualOf(1);
  const z = (baseline[2] as number) + (bend < 0 ? wayZ : bentZ(wayX, wayZ, bend)) + residualOf(2);
  advanceBaseline(baseline, 0, tick, x, y, z);
}

/**
 * Reads one block of paced moves. `memberAt` gives the member at an index. Advances the members' baselines, rotates their
 * entities, and returns the members.
 */
export function readPacedMoves(bits: BitReader, tick: number, memberAt: (index: number) => CellMember): CellMember[] {
  const count = bits.code(4);
  const codes = [bits.bits(7), bits.bits(7), bits.bits(7)];
  const residualOf = (axis: number): number => {
    const code = codes[axis] as number;
    return unzigzag(bits.code(code >> 3)) * (1 << (code & 7));
  };
  const members: CellMember[] = [];
  for (let index = -1; members.length < count; ) {
    index += bits.code(0) + 1;
    const member = memberAt(index);
    members.push(member);
    advance(member.baseline, tick, bits.bits(1) > 0 ? bits.bits(BEND_BITS) : -1, residualOf);
  }

  for (let place = -1, turn = bits.code(0); turn !== Turn.none; turn = bits.code(0)) {
    place += bits.code(0) + 1;
    const member = members[place];
    if (!member || turn > Turn.free) throw new WireError("a turn is malformed");
    member.entity.rotation = readTurn(turn, () => bits.bits(16));
  }
  return members;
}
