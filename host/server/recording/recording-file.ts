// A recording: the line "modyard recording 2", then blocks, each its length (u32) and that many bytes of gzip. A host
// that is killed leaves every block but the last whole. Within the blocks, one entry follows another:
//
//   start    u8 1, json RecordedStart, varint count, (text kind, text key, sized value)*, sized trace
//   step     u8 2, sized step, sized trace
//   crash    u8 3, json Crash, sized step (empty if none was running)
//   request  u8 4, json { name, args }, sized trace
//
// Steps (simulation/link.ts), the peers' messages in them (wire/peer-messages.ts) and traces (simulation/trace) are
// thereby part of this format: a change to any of them needs a new version here, and a reader for the old one.
// Version 1 has the same layout, and no budgets in its session's rules.
import { open } from "node:fs/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import type { SaveRecord } from "../../saves/records.ts";
import { ByteReader, type ByteWriter } from "../../wire/bytes.ts";
import type { RecordedStart } from "./recorded-forms.ts";

const FORMAT_VERSION = 2;
const MAGIC = "modyard recording ";
export const FILE_HEADER: Uint8Array = Buffer.from(`${MAGIC}${FORMAT_VERSION}\n`);
const MAX_BLOCK_BYTES = 2 ** 30;

/** A recording that cannot be made or read. The message is ready to print. */
export class RecordingError extends Error {
  override readonly name = "RecordingError";
}

export interface Crash {
  readonly mod: string | null;
  /** Completes a sentence that begins with the mod. */
  readonly what: string;
}

export type RecordingEntry =
  | {
      readonly kind: "start";
      readonly start: RecordedStart;
      readonly records: readonly SaveRecord[];
      readonly trace: Uint8Array;
    }
  | { readonly kind: "step"; readonly step: Uint8Array; readonly trace: Uint8Array }
  | { readonly kind: "crash"; readonly crash: Crash; readonly step: Uint8Array }
  | {
      readonly kind: "request";
      readonly request: { readonly name: string; readonly args: unknown[] };
      readonly trace: Uint8Array;
    };

const KINDS = [undefined, "start", "step", "crash", "request"] as const;

export function writeEntry(out: ByteWriter, entry: RecordingEntry): void {
  out.u8(KINDS.indexOf(entry.kind));
  if (entry.kind === "start") {
    out.json(entry.start);
    out.varint(entry.records.length);
    for (const [kind, key, value] of entry.records) {
      out.text(kind);
      out.text(key);
      out.sized(value);
    }
  } else if (entry.kind !== "step") out.json(entry.kind === "crash" ? entry.crash : entry.request);
  if ("step" in entry) out.sized(entry.step);
  if ("trace" in entry) out.sized(entry.trace);
}

export function blockOf(entries: Uint8Array): Uint8Array {
  const packed = gzipSync(entries, { level: 1 });
  const block = Buffer.concat([Buffer.alloc(4), packed]);
  block.writeUInt32LE(packed.length);
  return block;
}

/**
 * Reads one block at a time. `onCutOff` is called if the file ends in the middle of one, and `onProgress` with the share
 * of the file that has been used.
 */
export async function* readEntries(
  file: string,
  onCutOff: () => void,
  onProgress?: (share: number) => void,
): AsyncGenerator<RecordingEntry> {
  const handle = await open(file).catch((cause: Error) => {
    throw new RecordingError(
      `${file} cannot be read (${cause.message}). Give the file that modyard host --record wrote.`,
    );
  });
  try {
    const stats = await handle.stat();
    let at = 0;
    const read = async (length: number): Promise<Buffer> => {
      const bytes = Buffer.alloc(stats.isFile() ? Math.min(length, stats.size - at) : 0);
      if (bytes.length > 0) await handle.read(bytes, 0, bytes.length, at);
      at += bytes.length;
      return bytes;
    };
    checkHeader(file, (await read(FILE_HEADER.length)).toString());
    while (at < stats.size) {
      const start = at;
      onProgress?.(start / stats.size);
      const head = await read(4);
      const length = head.length === 4 ? head.readUInt32LE() : Infinity;
      if (length > stats.size - at) return onCutOff();
      const packed = await read(length);
      try {
        const reader = new ByteReader(gunzipSync(packed, { maxOutputLength: MAX_BLOCK_BYTES }));
        const entries: RecordingEntry[] = [];
        while (!reader.done) entries.push(readEntry(reader));
        yield* entries;
      } catch {
        throw new RecordingError(
          `${file} is damaged at byte ${start}. Copy it again from where it was recorded, as a binary file.`,
        );
      }
    }
  } finally {
    await handle.close();
  }
}

function checkHeader(file: string, header: string): void {
  if (!header.startsWith(MAGIC))
    throw new RecordingError(`${file} is not a recording. Make one with modyard host --record FILE.`);
  const version = Number.parseInt(header.slice(MAGIC.length), 10);
  if (version >= 1 && version <= FORMAT_VERSION) return;
  throw new RecordingError(
    `${file} is in format ${version}, and this Modyard reads formats up to ${FORMAT_VERSION}. Update Modyard.`,
  );
}

function readEntry(reader: ByteReader): RecordingEntry {
  const kind = KINDS[reader.u8()];
  if (kind === "step") return { kind, step: reader.sized(), trace: reader.sized() };
  if (kind === "crash") return { kind, crash: reader.json() as Crash, step: reader.sized() };
  if (kind === "request")
    return { kind, request: reader.json() as { name: string; args: unknown[] }, trace: reader.sized() };
  if (kind !== "start") throw new RangeError("there is no such entry");
  const start = reader.json() as RecordedStart;
  const records: SaveRecord[] = [];
  for (let count = reader.varint(); count > 0; count--) records.push([reader.text(), reader.text(), reader.sized()]);
  return { kind, start, records, trace: reader.sized() };
}
