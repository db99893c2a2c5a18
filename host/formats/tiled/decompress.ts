import { Gunzip, gunzipSync, Unzlib, unzlibSync } from "fflate";

export const COMPRESSIONS = ["zlib", "gzip", "zstd"] as const;

/** Deflate grows at most about a thousandfold, so this much cannot overshoot by more than a few megabytes. */
const PIECE = 4096;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** Undefined when the data is damaged or does not come to exactly `size` bytes. It stops as soon as it has more. */
export async function decompress(
  packed: Uint8Array,
  compression: (typeof COMPRESSIONS)[number],
  size: number,
): Promise<Uint8Array | undefined> {
  const bytes = compression === "zstd" ? await unzstd(packed, size) : inflate(packed, size);
  return bytes?.length === size ? bytes : undefined;
}

async function unzstd(packed: Uint8Array, size: number): Promise<Uint8Array> {
  // Few maps need it, and it is a WebAssembly module.
  const decoder = new (await import("zstddec")).ZSTDDecoder();
  await decoder.init();
  // With a size of 0, the decoder would trust the size in the data. It returns no bytes on any error.
  return decoder.decode(packed, Math.max(1, size));
}

function inflate(packed: Uint8Array, size: number): Uint8Array | undefined {
  // No encoder makes data this much longer, and fflate is slow on a header or a tail that goes on and on.
  if (packed.length > size * 1.2 + PIECE) return undefined;
  // Tiled takes either wrapper under either name.
  const isGzip = packed[0] === 0x1f && packed[1] === 0x8b;
  try {
    // Small data is inflated in one call, because a stream's buffers cost far more. The spare byte reveals excess data.
    const bytes =
      packed.length <= PIECE
        ? (isGzip ? gunzipSync : unzlibSync)(packed, { out: new Uint8Array(size + 1) })
        : inflateInPieces(packed, isGzip, size);
    // fflate checks no checksum, and damaged data often inflates to other tiles without complaint.
    const trailer = new DataView(packed.buffer, packed.byteOffset, packed.length);
    const isValid = isGzip
      ? trailer.getUint32(packed.length - 8, true) === crc32(bytes)
      : trailer.getUint32(packed.length - 4) === adler32(bytes);
    return isValid ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** Inflates as a stream, and throws at the first piece that goes past `size`. */
function inflateInPieces(packed: Uint8Array, isGzip: boolean, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  let filled = 0;
  const keep = (piece: Uint8Array) => {
    bytes.set(piece, filled);
    filled += piece.length;
  };
  const stream = isGzip ? Object.assign(new Gunzip(keep), { onmember: refuseMember }) : new Unzlib(keep);
  const step = Math.max(PIECE, size >>> 8);
  for (let at = 0; at < packed.length; at += step) {
    stream.push(packed.subarray(at, at + step), at + step >= packed.length);
  }
  return bytes.subarray(0, filled);
}

function refuseMember(): never {
  throw new RangeError("a layer is one gzip member");
}

function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = (CRC_TABLE[(crc ^ (bytes[at] ?? 0)) & 0xff] ?? 0) ^ (crc >>> 8);
  return ~crc >>> 0;
}

function adler32(bytes: Uint8Array): number {
  let [low, high] = [1, 0];
  for (let at = 0; at < bytes.length; at++) {
    low = (low + (bytes[at] ?? 0)) % 65521;
    high = (high + low) % 65521;
  }
  return ((high << 16) | low) >>> 0;
}
