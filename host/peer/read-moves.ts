import { advanceBaseline, deltasBy, expected } from "../wire/baseline.ts";
import { type BitReader, unzigzag } from "../wire/bits.ts";
import { WireError } from "../wire/bytes.ts";
import { readTurn, Turn } from "../wire/turn.ts";
import type { CellMember } from "./members.ts";

/**
 * Reads one block of moves, in the layout that wire/packet.ts describes. `next` gives each entry's member. Advances the
 * members' baselines of this kind, rotates their entities, and returns the members.
 */
export function readMoves(
  bits: BitReader,
  tick: number,
  kind: "baseline" | "nearBaseline",
  count: number,
  next: (place: number) => CellMember,
): CellMember[] {
  const advance = (member: CellMember, missOf: (axis: number) => number): void => {
    const baseline = member[kind] as number[];
    const deltas = deltasBy(baseline, 0, tick);
    const x = expected(baseline, 0, 0, deltas) + missOf(0);
    const y = expected(baseline, 0, 1, deltas) + missOf(1);
    advanceBaseline(baseline, 0, tick, x, y, expected(baseline, 0, 2, deltas) + missOf(2));
  };
  const calm = (): number => bits.bits(1) && 1 - 2 * bits.bits(1);
  const members: CellMember[] = [];
  const surprised: CellMember[] = [];
  while (members.length < count) {
    const member = next(members.length);
    members.push(member);
    if (bits.bits(1) > 0) surprised.push(member);
    else advance(member, calm);
  }

  const codes = surprised.length > 0 ? [bits.bits(7), bits.bits(7), bits.bits(7)] : [];
  const coded = (axis: number): number => {
    const code = codes[axis] as number;
    return unzigzag(bits.code(code >> 3)) * 2 ** (code & 7);
  };
  for (const member of surprised) advance(member, coded);

  for (let place = -1, turn = bits.code(0); turn !== Turn.none; turn = bits.code(0)) {
    place += bits.code(0) + 1;
    const member = members[place];
    if (!member || turn > Turn.free) throw new WireError("a turn is malformed");
    member.entity.rotation = readTurn(turn, () => bits.bits(16));
  }
  return members;
}
