// A mover that is sent seldom may have changed course since. A bend turns its predicted way about y, so that what is left
// to send is small. The table holds whole numbers, so that every JavaScript engine predicts the same.

export const BEND_BITS = 5;
const BENDS = 1 << BEND_BITS;
/** The bends cover 120° to each side. */
const RADIANS = Math.PI / 24;
const ONE = 1024;
const tableOf = (part: (radians: number) => number): Int32Array =>
  Int32Array.from({ length: BENDS }, (_, bend) => Math.round(ONE * part((bend + 0.5 - BENDS / 2) * RADIANS)));
const COS = tableOf(Math.cos);
const SIN = tableOf(Math.sin);

/** The bend that best turns one way into another. */
export function bendBetween(x: number, z: number, toX: number, toZ: number): number {
  const radians = Math.atan2(x * toZ - z * toX, x * toX + z * toZ);
  return Math.max(0, Math.min(BENDS - 1, Math.floor(radians / RADIANS + BENDS / 2)));
}

export function bentX(x: number, z: number, bend: number): number {
  return Math.floor((x * (COS[bend] as number) - z * (SIN[bend] as number)) / ONE);
}

export function bentZ(x: number, z: number, bend: number): number {
  return Math.floor((x * (SIN[bend] as number) + z * (COS[bend] as number)) / ONE);
}
