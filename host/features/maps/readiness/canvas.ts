import { crc32, deflateSync } from "node:zlib";

export type Pixel = readonly [x: number, y: number];

/** A font for the digits: five rows of three dots, with one octal digit for each row. */
const DIGITS = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];
const DOT = 2;

/** A picture to draw on. Colours are 0xRRGGBB. */
export class Canvas {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint32Array;

  constructor(width: number, height: number) {
    [this.width, this.height] = [width, height];
    this.pixels = new Uint32Array(width * height);
  }

  /** Visits the pixels whose middles are in a convex polygon, each with its index. */
  cover(corners: readonly Pixel[], visit: (index: number, x: number, y: number) => void): void {
    const ys = corners.map(([, y]) => y);
    const last = Math.min(this.height - 1, Math.floor(Math.max(...ys) - 0.5));
    for (let y = Math.max(0, Math.ceil(Math.min(...ys) - 0.5)); y <= last; y++) {
      let [left, right] = [Infinity, -Infinity];
      for (const [at, [ax, ay]] of corners.entries()) {
        const [bx, by] = corners[(at + 1) % corners.length] as Pixel;
        const share = (y + 0.5 - ay) / (by - ay);
        if (!(share >= 0 && share <= 1)) continue;
        [left, right] = [Math.min(left, ax + (bx - ax) * share), Math.max(right, ax + (bx - ax) * share)];
      }
      const end = Math.min(this.width - 1, right - 0.5);
      for (let x = Math.max(0, Math.ceil(left - 0.5)); x <= end; x++) visit(y * this.width + x, x, y);
    }
  }

  line([ax, ay]: Pixel, [bx, by]: Pixel, color: number): void {
    const steps = Math.min(this.width + this.height, Math.ceil(Math.hypot(bx - ax, by - ay)) || 1);
    for (let at = 0; at <= steps; at++) this.#set(ax + ((bx - ax) * at) / steps, ay + ((by - ay) * at) / steps, color);
  }

  /** Draws a disc, or a ring if `hole` is its inner radius. */
  disc([x, y]: Pixel, radius: number, color: number, hole = 0): void {
    for (let dy = -radius; dy <= radius; dy++) {
      for (let dx = -radius; dx <= radius; dx++) {
        const distance = Math.hypot(dx, dy);
        if (distance < radius + 0.4 && distance >= hole) this.#set(x + dx, y + dy, color);
      }
    }
  }

  /** Draws a whole number, centred on the pixel. */
  number([x, y]: Pixel, value: number, color: number): void {
    const digits = [...String(value)].map((digit) => DIGITS[Number(digit)] as number);
    const [left, top] = [x - ((digits.length * 4 - 1) * DOT) / 2, y - (5 * DOT) / 2];
    for (const [place, dots] of digits.entries()) {
      for (let dy = 0; dy < 5 * DOT; dy++) {
        for (let dx = 0; dx < 3 * DOT; dx++) {
          const bit = 14 - Math.floor(dy / DOT) * 3 - Math.floor(dx / DOT);
          if ((dots >> bit) & 1) this.#set(left + place * 4 * DOT + dx, top + dy, color);
        }
      }
    }
  }

  toPng(): Uint8Array {
    const { width, height, pixels } = this;
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
    header.writeUInt32BE(width, 0);
    header.writeUInt32BE(height, 4);
    // Each row begins with a byte that names its filter: none.
    const rows = Buffer.alloc(pixels.length * 3 + height);
    for (let at = 0; at < pixels.length; at++)
      rows.writeUIntBE(pixels[at] as number, at * 3 + Math.floor(at / width) + 1, 3);
    const signature = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
    return Buffer.concat([
      signature,
      chunk("IHDR", header),
      chunk("IDAT", deflateSync(rows)),
      chunk("IEND", Buffer.of()),
    ]);
  }

  #set(x: number, y: number, color: number): void {
    if (x >= 0 && y >= 0 && x < this.width && y < this.height)
      this.pixels[Math.floor(y) * this.width + Math.floor(x)] = color;
  }
}

export function mix(from: number, to: number, share: number): number {
  const part = (shift: number) =>
    Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share) << shift;
  return part(16) | part(8) | part(0);
}

function chunk(kind: string, data: Buffer): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(kind), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length, 0);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}
