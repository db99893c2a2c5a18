import { posix } from "node:path";
import { decodeText, startsAsJson } from "../../formats/decode-text.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import type { Located } from "../../formats/toml/fields.ts";
import { quote } from "../../formats/wording.ts";
import type { ModFile, ModListing, SceneAsset } from "../content.ts";
import { CONTENT_LIMITS } from "../content-limits.ts";
import type { FileContents } from "../mod-folder.ts";
import { compareText, MANIFEST } from "../names.ts";
import { sha256 } from "../sha256.ts";
import type { InstalledMod, LoadMonitor } from "../workshop.ts";
import { FeatureState } from "./feature-state.ts";

/** What peers need of one mod, as far as it could be read. */
export interface ModAssets {
  readonly listing: ModListing;
  /** The bytes of `listing.files` as served, by hash. */
  readonly bytes: ReadonlyMap<string, Uint8Array>;
  /** The ids of its archetypes, less those whose own model could not be read. */
  readonly archetypes: readonly string[];
  /** The models of its archetypes and patches, by their paths as the manifest writes them. */
  readonly models: ReadonlyMap<string, SceneAsset>;
  readonly sounds: readonly string[];
  readonly images: readonly string[];
  /** The scenes that go into `Content.scenes` even if no archetype uses them. */
  readonly scenes: readonly SceneAsset[];
  readonly parsedScenes: readonly SceneAsset[];
  /** What the steps' `readFiles` kept. */
  readonly state: FeatureState;
}

/** Scenes that refer to no other file, by hash. Mods that each hold a copy of one share it. */
export type SharedScenes = Map<string, SceneAsset>;

/** Files that are never sent to peers, even if a model refers to one. `what` is their name in messages. */
export interface HostOnlyFiles {
  readonly pattern: RegExp;
  readonly what: string;
}

type PeerFile = ModFile & FileContents;

/** Collects the files of one mod that make up its hash and that peers are sent. */
export class ModFiles {
  readonly mod: InstalledMod;
  readonly state = new FeatureState();
  /** Becomes `ModAssets.scenes`. */
  readonly extraScenes: SceneAsset[] = [];
  readonly #served = new Map<string, PeerFile>();
  readonly #sources = new Map<string, ModFile>();
  readonly #scenes = new Map<string, SceneAsset | null>();
  readonly #hostOnly: readonly HostOnlyFiles[];
  readonly #shared: SharedScenes;
  readonly #monitor: LoadMonitor;

  constructor(mod: InstalledMod, hostOnly: readonly HostOnlyFiles[], shared: SharedScenes, monitor: LoadMonitor) {
    this.mod = mod;
    this.#hostOnly = hostOnly;
    this.#shared = shared;
    this.#monitor = monitor;
    this.reading(MANIFEST);
    this.#keep(MANIFEST, Buffer.from(mod.manifestText));
  }

  /** Names the file to blame if the loader hangs or crashes from now on. */
  reading(path: string): void {
    this.#monitor.nowReading({ mod: this.mod.id, file: this.mod.folder.shown(path) });
  }

  /** Adds a file that the manifest names. A fault is reported at that place. */
  addDeclared({ value, node }: Located<string>): PeerFile | undefined {
    const file = this.add(value, ".");
    return "code" in file ? node.report(file) : file;
  }

  add(written: string, from: string): PeerFile | Fault {
    const found = this.mod.folder.find(written, from);
    if ("code" in found) return found;
    const known = this.#served.get(found.path);
    if (known) return known;
    const isScript = /\.[cm]?[jt]s$/i.test(found.path);
    const hostOnly = this.#hostOnly.find(({ pattern }) => pattern.test(found.path));
    if (isScript || hostOnly) {
      const what = isScript ? "a script, and scripts are" : `${hostOnly?.what}, which is`;
      const message = `${quote(found.path)} is ${what} never sent to peers`;
      return { code: "wrong-file-type", message, hint: "refer to a buffer or an image" };
    }
    const contents = this.mod.folder.read(found.path, CONTENT_LIMITS.fileBytes);
    if ("code" in contents) return contents;
    const bytes = isTextScene(contents) ? this.#clean(contents) : contents.bytes;
    return "code" in bytes ? bytes : this.#keep(found.path, bytes);
  }

  addText(path: string, mostBytes: number): { readonly text: string } | Fault {
    const contents = this.mod.folder.readText(path, mostBytes);
    if (!("code" in contents)) this.#keep(path, Buffer.from(contents.text));
    return contents;
  }

  /** Adds a file that counts for the hash but is never served, because peers get what is baked from it. */
  addSource(written: string): Uint8Array | Fault {
    const contents = this.mod.folder.read(written, CONTENT_LIMITS.fileBytes);
    if ("code" in contents) return contents;
    const { path } = contents;
    if (!this.#sources.has(path)) {
      const clean = this.#clean(contents);
      if ("code" in clean) return clean;
      this.#sources.set(path, { path, hash: sha256(clean), size: clean.length, baked: true });
    }
    return contents.bytes;
  }

  /** Parses a model, and adds the files that it refers to. Null if it has an error, which is reported. */
  async readScene(file: PeerFile): Promise<SceneAsset | null> {
    if (!this.#scenes.has(file.path)) {
      this.reading(file.path);
      this.#scenes.set(file.path, this.#shared.get(file.hash) ?? (await this.#parseScene(file)));
      this.reading(MANIFEST);
    }
    return this.#scenes.get(file.path) ?? null;
  }

  collect(): Pick<ModAssets, "listing" | "bytes" | "scenes" | "parsedScenes" | "state"> {
    const byPath = new Map<string, ModFile>([...this.#sources, ...this.#served]);
    const all = [...byPath.values()].sort((a, b) => compareText(a.path, b.path));
    return {
      listing: {
        id: this.mod.id,
        version: this.mod.manifest.version ?? "",
        hash: sha256(JSON.stringify(all.map(({ path, hash }) => [path, hash]))),
        files: all.map(({ path, hash, size, baked }) => ({ path, hash, size, ...(baked && { baked }) })),
      },
      bytes: new Map([...this.#served.values()].map(({ hash, bytes }) => [hash, bytes])),
      scenes: this.extraScenes,
      parsedScenes: [...this.#scenes.values()].filter((scene) => scene !== null),
      state: this.state,
    };
  }

  async #parseScene({ path, bytes, hash }: PeerFile): Promise<SceneAsset | null> {
    const { readScene } = await import("../../formats/gltf/read-scene.ts");
    let refersToFiles = false;
    const { scene, references, diagnostics } = await readScene({
      file: this.mod.folder.shown(path),
      bytes,
      readReferenced: (written) => {
        refersToFiles = true;
        const file = this.add(written, posix.dirname(path));
        return "code" in file ? { ...file, missing: file.code === "missing-file" } : file;
      },
    });
    for (const diagnostic of diagnostics) this.mod.diagnostics.push(diagnostic);
    if (!scene) return null;
    const hashed = references.map(([uri, target]) => [uri, this.#served.get(target)?.hash ?? ""] as const);
    const asset = { hash, references: hashed, scene };
    if (!refersToFiles) this.#shared.set(hash, asset);
    return asset;
  }

  /** Removes the BOM and normalizes line endings, so that the same text always has the same hash. */
  #clean({ path, bytes }: FileContents): Uint8Array | Fault {
    const text = decodeText(this.mod.folder.shown(path), bytes);
    return typeof text === "string" ? Buffer.from(text) : text;
  }

  #keep(path: string, bytes: Uint8Array): PeerFile {
    const file = { path, bytes, hash: sha256(bytes), size: bytes.length };
    this.#served.set(path, file);
    return file;
  }
}

/** Whether a model is JSON. The contents decide, because both forms are found under both file endings. */
function isTextScene({ path, bytes }: FileContents): boolean {
  return /\.gl(b|tf)$/i.test(path) && startsAsJson(bytes);
}
