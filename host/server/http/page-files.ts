import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

export interface PageFile {
  readonly type: string;
  readonly etag: string;
  readonly bytes: Uint8Array;
  /** Compressed on first use, off the main thread. */
  gzipped(): Promise<Uint8Array>;
}

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

/** Returns a lookup, by name, of the files directly in the folder. Each file is read once, on first use. */
export function openPageFiles(folder: string): (name: string) => Promise<PageFile> | undefined {
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = new Set(entries.filter((entry) => entry.isFile()).map(({ name }) => name));
  const files = new Map<string, Promise<PageFile>>();
  return (name) => {
    if (names.has(name) && !files.has(name)) {
      const file = readPageFile(join(folder, name));
      files.set(name, file);
      file.catch(() => files.delete(name));
    }
    return files.get(name);
  };
}

async function readPageFile(path: string): Promise<PageFile> {
  const bytes = await readFile(path);
  let gzipped: Promise<Uint8Array> | undefined;
  return {
    type: TYPES[extname(path)] ?? "text/plain; charset=utf-8",
    // A weak ETag, since it stands for both the plain and the gzipped bytes.
    etag: `W/"${createHash("sha256").update(bytes).digest("base64url")}"`,
    bytes,
    gzipped() {
      gzipped ??= promisify(gzip)(bytes);
      return gzipped;
    },
  };
}
