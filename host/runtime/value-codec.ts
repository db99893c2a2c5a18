import { DefaultDeserializer, DefaultSerializer } from "node:v8";

/** Below this, a copy costs less than one more piece to write. */
const LEAST_ATTACHED_BYTES = 2048;
const LEAST_REMEMBERED_BYTES = 2 ** 20;
const LENGTH_BYTES = 4;
const ArrayKind = { inline: 0, bytes: 1, buffer: 2 } as const;

const encodings = new WeakMap<object, Buffer>();

// Node documents these two for subclasses, but its types leave them out.
const Serializer = DefaultSerializer as new () => DefaultSerializer & { _writeHostObject(array: object): void };
const Deserializer = DefaultDeserializer as new (
  bytes: Uint8Array,
) => DefaultDeserializer & { _readHostObject(): unknown };

/**
 * Serializes a value as consecutive pieces: the length (u32) of V8's serialized form, that form, and then the value's
 * large byte arrays. The arrays are not copied, because a large world's checkpoint has tens of MB of them, and a
 * process seldom returns memory once it has taken it.
 */
export function encodeValue(value: unknown): Uint8Array[] {
  const serializer = new AttachingSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  const serialized = serializer.releaseBuffer();
  const length = Buffer.allocUnsafe(LENGTH_BYTES);
  length.writeUInt32LE(serialized.length);
  return [length, serialized, ...serializer.attached];
}

/** Reverses `encodeValue`. The value's byte arrays share their memory with `bytes`. */
export function decodeValue(bytes: Buffer): unknown {
  const end = LENGTH_BYTES + bytes.readUInt32LE(0);
  const deserializer = new AttachingDeserializer(bytes.subarray(LENGTH_BYTES, end), bytes.subarray(end));
  deserializer.readHeader();
  const value: unknown = deserializer.readValue();
  if (end > LEAST_REMEMBERED_BYTES && typeof value === "object" && value) encodings.set(value, bytes);
  return value;
}

/** `encodeValue` in one piece. For a large value from `decodeValue`, which must be unchanged, that costs nothing. */
export function encodingOf(value: object): Buffer {
  return encodings.get(value) ?? Buffer.concat(encodeValue(value));
}

class AttachingSerializer extends Serializer {
  readonly attached: Uint8Array[] = [];

  override _writeHostObject(array: object): void {
    if (array instanceof Uint8Array && array.length >= LEAST_ATTACHED_BYTES) {
      this.writeUint32(Buffer.isBuffer(array) ? ArrayKind.buffer : ArrayKind.bytes);
      this.writeUint32(array.length);
      this.attached.push(array);
    } else {
      this.writeUint32(ArrayKind.inline);
      super._writeHostObject(array);
    }
  }
}

class AttachingDeserializer extends Deserializer {
  #attached: Buffer;

  constructor(serialized: Buffer, attached: Buffer) {
    super(serialized);
    this.#attached = attached;
  }

  override _readHostObject(): unknown {
    const kind = this.readUint32();
    if (kind === ArrayKind.inline) return super._readHostObject();
    const array = this.#attached.subarray(0, this.readUint32());
    this.#attached = this.#attached.subarray(array.length);
    return kind === ArrayKind.buffer ? array : new Uint8Array(array.buffer, array.byteOffset, array.length);
  }
}
