// A cell and a near list each keep a row of numbers for each member, side by side: the baseline that peers know, and then
// the member's payer.
import { BASELINE_SIZE } from "../../wire/baseline.ts";

export const MoverRow = { payer: BASELINE_SIZE, size: BASELINE_SIZE + 1 } as const;

// A plain loop: for so few numbers it is quicker than copyWithin.
export function copyRow(from: Int32Array, index: number, to: Int32Array, there: number): void {
  const { size } = MoverRow;
  for (let part = 0; part < size; part++) to[there * size + part] = from[index * size + part] as number;
}
