import { WireError } from "./bytes.ts";

/** The most bits written at once, so that they fit into 31 together with the pending ones. */
const AT_ONCE = 23;

/**
 * Highest bit first. A `code` is an exponential-Golomb code: a number below 2^order takes order + 1 bits, and each
 * doubling two more.
 */
export class BitWriter {
  #bytes = new Uint8Array(1024);
  #length = 0;
  #waiting = 0;
  #count = 0;

  get bitLength(): number {
    return this.#length * 8 + this.#count;
  }

  /** Call before writing: nothing else checks for room. */
  begin(mostBits: number): void {
    if (mostBits > this.#bytes.length * 8 - 8) this.#bytes = new Uint8Array(Math.ceil(mostBits / 4) + 2);
    this.#length = 0;
    this.#waiting = 0;
    this.#count = 0;
  }

  /** `value` is below 2^count, and `count` at most 23. */
  bits(value: number, count: number): void {
    const waiting = (this.#waiting << count) | value;
    let left = this.#count + count;
    while (left >= 8) {
      left -= 8;
      this.#bytes[this.#length++] = waiting >>> left;
    }
    this.#waiting = waiting & ((1 << left) - 1);
    this.#count = left;
  }

  /** `value` is below 2^29. */
  code(value: number, order: number): void {
    const lifted = value + (1 << order);
    const width = 32 - Math.clz32(lifted);
    const zeros = width - 1 - order;
    if (zeros + width <= AT_ONCE) {
      this.bits(lifted, zeros + width);
      return;
    }
    this.#wide(0, zeros);
    this.#wide(lifted, width);
  }

  /** The bytes are not copied, so they change when the writer is reused. */
  end(): Uint8Array {
    if (this.#count > 0) this.bits(0, 8 - this.#count);
    return this.#bytes.subarray(0, this.#length);
  }

  #wide(value: number, count: number): void {
    if (count > 16) this.bits(value >>> 16, count - 16);
    this.bits(value & 0xffff, Math.min(16, count));
  }
}

/** Reads what `BitWriter` writes. Whatever the bytes, the only error that it throws is a `WireError`. */
export class BitReader {
  readonly #bytes: Uint8Array;
  #at = 0;
  #waiting = 0;
  #count = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  bits(count: number): number {
    while (this.#count < count) {
      if (this.#at === this.#bytes.length) throw new WireError("a block of moves ends too early");
      this.#waiting = (this.#waiting << 8) | (this.#bytes[this.#at++] as number);
      this.#count += 8;
    }
    this.#count -= count;
    const value = this.#waiting >>> this.#count;
    this.#waiting &= (1 << this.#count) - 1;
    return value;
  }

  code(order: number): number {
    let rest = order;
    while (this.bits(1) === 0) if (++rest > 29) throw new WireError("a number is too long");
    const low = rest > 16 ? (this.bits(rest - 16) << 16) | this.bits(16) : this.bits(rest);
    return (1 << rest) + low - (1 << order);
  }
}

/** Small numbers of either sign become small whole numbers. */
export function zigzag(value: number): number {
  return (value << 1) ^ (value >> 31);
}

export function unzigzag(value: number): number {
  return (value >>> 1) ^ -(value & 1);
}
