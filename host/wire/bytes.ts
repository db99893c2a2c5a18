/** Bytes that do not follow the protocol. */
export class WireError extends Error {
  override readonly name = "WireError";
}

/** Little-endian. A varint holds seven bits a byte, lowest first; a signed one is zigzagged. */
export class ByteWriter {
  #bytes: Uint8Array<ArrayBuffer>;
  #data: DataView;
  readonly #encoder = new TextEncoder();
  length = 0;

  constructor(capacity = 256) {
    this.#bytes = new Uint8Array(capacity);
    this.#data = new DataView(this.#bytes.buffer);
  }

  u8(value: number): void {
    this.#reserve(1);
    this.#bytes[this.length++] = value;
  }

  i16(value: number): void {
    this.#reserve(2);
    this.#data.setInt16(this.length, value, true);
    this.length += 2;
  }

  f32(value: number): void {
    this.#reserve(4);
    this.#data.setFloat32(this.length, value, true);
    this.length += 4;
  }

  f64(value: number): void {
    this.#reserve(8);
    this.#data.setFloat64(this.length, value, true);
    this.length += 8;
  }

  /** Any whole number from 0 to 2^53. */
  varint(value: number): void {
    this.#reserve(8);
    let rest = value;
    while (rest > 127) {
      this.#bytes[this.length++] = (rest & 127) | 128;
      rest = Math.floor(rest / 128);
    }
    this.#bytes[this.length++] = rest;
  }

  /** A whole number within ±2^52. */
  signed(value: number): void {
    this.varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  raw(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  sized(bytes: Uint8Array): void {
    this.varint(bytes.length);
    this.raw(bytes);
  }

  text(value: string): void {
    this.sized(this.#encoder.encode(value));
  }

  json(value: unknown): void {
    this.text(JSON.stringify(value));
  }

  /** The bytes written so far. They are not copied, so they change when the writer is reused. */
  subarray(start = 0, end = this.length): Uint8Array<ArrayBuffer> {
    return this.#bytes.subarray(start, end);
  }

  /** Makes room for `count` more bytes, and returns the whole buffer. A caller that writes to it also sets `length`. */
  room(count: number): Uint8Array {
    this.#reserve(count);
    return this.#bytes;
  }

  #reserve(count: number): void {
    if (this.length + count <= this.#bytes.length) return;
    const larger = new Uint8Array(Math.max(this.#bytes.length * 2, this.length + count));
    larger.set(this.#bytes);
    this.#bytes = larger;
    this.#data = new DataView(larger.buffer);
  }
}

/** Reads what `ByteWriter` writes. Whatever the bytes, the only error that it throws is a `WireError`. */
export class ByteReader {
  readonly #bytes: Uint8Array;
  readonly #data: DataView;
  #decoder: InstanceType<typeof TextDecoder> | undefined;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** How many bytes have been read. */
  get offset(): number {
    return this.#at;
  }

  get done(): boolean {
    return this.#at === this.#bytes.length;
  }

  u8(): number {
    return this.#bytes[this.#take(1)] as number;
  }

  i16(): number {
    return this.#data.getInt16(this.#take(2), true);
  }

  f32(): number {
    return finite(this.#data.getFloat32(this.#take(4), true));
  }

  f64(): number {
    return finite(this.#data.getFloat64(this.#take(8), true));
  }

  varint(): number {
    let value = 0;
    for (let weight = 1; weight <= 2 ** 49; weight *= 128) {
      const byte = this.u8();
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
    throw new WireError("a number is too long");
  }

  signed(): number {
    const zigzag = this.varint();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  sized(maxBytes = Infinity): Uint8Array {
    const length = this.varint();
    if (length > maxBytes) throw new WireError(`a field of ${length} bytes is over its limit of ${maxBytes}`);
    const start = this.#take(length);
    return this.#bytes.subarray(start, start + length);
  }

  text(maxBytes = Infinity): string {
    this.#decoder ??= new TextDecoder("utf-8", { ignoreBOM: true });
    return this.#decoder.decode(this.sized(maxBytes));
  }

  json(): unknown {
    const text = this.text();
    try {
      return JSON.parse(text);
    } catch {
      throw new WireError("a field is not JSON");
    }
  }

  #take(count: number): number {
    if (this.#at + count > this.#bytes.length) throw new WireError("the message ends too early");
    this.#at += count;
    return this.#at - count;
  }
}

function finite(value: number): number {
  if (!Number.isFinite(value)) throw new WireError("a number is not finite");
  return value;
}
