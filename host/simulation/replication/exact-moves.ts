// Writes exact moves, in the layout that wire/packet.ts describes.
import { ROTATION, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { advanceBaseline, advanceSteadily, deltasBy, expected } from "../../wire/baseline.ts";
import type { ByteWriter } from "../../wire/bytes.ts";
import { MoveCode, smallMoveCode } from "../../wire/move-codes.ts";
import { angleOf, Turn, turnComponent, turnOf } from "../../wire/turn.ts";

/** More than a move can take, with its skip and its turn, and the spare bytes that `ByteWriter.varint` asks for. */
export const MOST_MOVE_BYTES = 48;

/** Writes a move from the baseline at `at` to the position at `from`, and advances the baseline. */
export function writeMove(
  out: ByteWriter,
  tick: number,
  rows: Int32Array,
  at: number,
  positions: Int32Array,
  from: number,
): void {
  const x = positions[from] as number;
  const y = positions[from + 1] as number;
  const z = positions[from + 2] as number;
  const code = advanceSteadily(rows, at, tick, x, y, z);
  if (code >= 0) out.u8(code);
  else writeAnyMove(out, tick, rows, at, x, y, z);
}

function writeAnyMove(
  out: ByteWriter,
  tick: number,
  rows: Int32Array,
  at: number,
  x: number,
  y: number,
  z: number,
): void {
  const deltas = deltasBy(rows, at, tick);
  const residualX = x - expected(rows, at, 0, deltas);
  const residualY = y - expected(rows, at, 1, deltas);
  const residualZ = z - expected(rows, at, 2, deltas);
  const code = smallMoveCode(residualX, residualY, residualZ);
  advanceBaseline(rows, at, tick, x, y, z);
  out.u8(code < 0 ? MoveCode.large : code);
  if (code >= 0) return;
  out.signed(residualX);
  out.signed(residualY);
  out.signed(residualZ);
}

/** Call before the entity's move. */
export function writeTurn(out: ByteWriter, transforms: Float64Array, slot: number): void {
  const at = slot * TRANSFORM_SIZE + ROTATION;
  const isUpright = turnOf(transforms, at) === Turn.upright;
  out.u8(isUpright ? MoveCode.upright : MoveCode.free);
  if (isUpright) out.i16(angleOf(transforms, at));
  else for (let part = 0; part < 4; part++) out.i16(turnComponent(transforms, at + part));
}
