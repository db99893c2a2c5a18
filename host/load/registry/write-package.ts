import { createHash } from "node:crypto";
import { gzipSync } from "fflate";
import { type ArchiveFiles, archiveEntries } from "../sharing/write-archive.ts";
import type { DescribedMod } from "./describe-mods.ts";
import { loadTar } from "./npm-libraries.ts";
import { KEYWORD, modMetadata, packageNameOf } from "./package-metadata.ts";

const BLOCK = 512;

/** A mod as an npm package: its archive's files below `package/`, with a package.json and a README. */
export function writePackage(mod: DescribedMod & { readonly version: string }, files: ArchiveFiles): Uint8Array {
  const { id, version, description } = mod;
  const manifest = {
    name: packageNameOf(id),
    version,
    description,
    keywords: [KEYWORD],
    modyard: modMetadata.parse(mod),
  };
  const readme = [...files].find(([path]) => /^readme(\.(md|markdown|txt))?$/i.test(path))?.[1];
  return writeTarball([
    ["package.json", Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`)],
    ["README.md", readme ?? Buffer.from(`# ${id}\n\n${description}\n\n\`\`\`sh\nnpx modyard add ${id}\n\`\`\`\n`)],
    ...archiveEntries({ id, version, files }),
  ]);
}

/** The same files give the same bytes: there is no owner and no real time, and the compressor is not the system's. */
function writeTarball(files: readonly (readonly [string, Uint8Array])[]): Uint8Array {
  const { Header, Pax } = loadTar();
  const mtime = new Date(Date.UTC(2000, 0, 1, 12));
  const blocks = files.flatMap(([name, bytes]) => {
    const path = `package/${name}`;
    const header = Buffer.alloc(BLOCK);
    const needsPax = new Header({ path, type: "File", mode: 0o644, size: bytes.length, mtime }).encode(header);
    const padding = Buffer.alloc((BLOCK - (bytes.length % BLOCK)) % BLOCK);
    return [...(needsPax ? [new Pax({ path }).encode()] : []), header, bytes, padding];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]), { level: 9, mtime: 0 });
}

/** In the form that npm writes, as in "sha512-…". */
export function hashOf(bytes: Uint8Array, algorithm: string): string {
  return `${algorithm}-${createHash(algorithm).update(bytes).digest("base64")}`;
}
