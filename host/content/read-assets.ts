import { posix } from "node:path";
import type { WorldSource } from "../features/worlds/load/read-world.ts";
import { decodeText } from "../formats/decode-text.ts";
import { diagnoseFile, type Fault } from "../formats/diagnostic.ts";
import { startsAsJson } from "../formats/gltf/starts-as-json.ts";
import { isJsonObject } from "../formats/json-node.ts";
import { parseJson } from "../formats/json-text.ts";
import type { Located } from "../formats/toml/fields.ts";
import { quote } from "../formats/wording.ts";
import type { Archetype, ModFile, ModListing, SceneAsset } from "./content.ts";
import { CONTENT_LIMITS } from "./content-limits.ts";
import { findMaps, MAPS_FOLDER, mapPath, warnOfMisnamedMaps } from "./find-maps.ts";
import { findFineMesh } from "./fine-mesh.ts";
import type { DeclaredArchetype } from "./manifest/manifest.ts";
import type { FileContents } from "./mod-folder.ts";
import { compareText, MANIFEST } from "./names.ts";
import { sha256 } from "./sha256.ts";
import type { InstalledMod, Watch } from "./workshop.ts";

/** What peers need of one mod, as far as it could be read. */
export interface ModAssets {
  readonly listing: ModListing;
  /** The bytes of `listing.files` as served, by hash. */
  readonly bytes: ReadonlyMap<string, Uint8Array>;
  readonly archetypes: readonly (DeclaredArchetype & { readonly asset: SceneAsset | null })[];
  readonly sounds: readonly string[];
  readonly images: readonly string[];
  /** Those that `[declares]` lists. */
  readonly scenes: readonly SceneAsset[];
  readonly maps: readonly MapSource[];
  readonly worlds: readonly WorldSource[];
}

export interface MapSource {
  /** Bare. */
  readonly name: string;
  readonly text: string;
  /** What its `scene` key names, or why that cannot be had. */
  readonly scene: SceneAsset | Fault | null;
}

/** Scenes that refer to no other file, by hash. Mods that each hold a copy of one share it. */
export type SharedScenes = Map<string, SceneAsset>;

/** Reads and hashes the files that a manifest names. Faults go to `mod.diagnostics`. */
export async function readAssets(mod: InstalledMod, shared: SharedScenes, watch: Watch): Promise<ModAssets> {
  const reading = (path: string) => watch.reading({ mod: mod.id, file: mod.folder.shown(path) });
  reading(MANIFEST);
  const files = new PeerFiles(mod);
  const scenes = new Map<string, SceneAsset | null>();
  const sceneOf = async (file: PeerFile): Promise<SceneAsset | null> => {
    if (!scenes.has(file.path)) {
      reading(file.path);
      scenes.set(file.path, shared.get(file.hash) ?? (await readSceneAsset(mod, file, files, shared)));
      reading(MANIFEST);
    }
    return scenes.get(file.path) ?? null;
  };
  const archetypes: ModAssets["archetypes"][number][] = [];
  for (const archetype of mod.manifest.archetypes) {
    if (archetype.form.kind === "shape") {
      archetypes.push({ ...archetype, asset: null });
      continue;
    }
    const file = files.addDeclared(archetype.form.file);
    const asset = file && (await sceneOf(file));
    if (!asset) continue;
    archetypes.push({ ...archetype, asset });
    const isSolidMesh = archetype.form.collider === "mesh" && archetype.behaviour.solid;
    const fine = isSolidMesh && findFineMesh(asset.scene, 'simplify it, or write collider = "hull" or "box"');
    if (fine) archetype.form.file.node.report(fine);
  }
  const listed: SceneAsset[] = [];
  for (const written of mod.manifest.scenes) {
    const file = files.addDeclared(written);
    const asset = file && (await sceneOf(file));
    if (asset) listed.push(asset);
  }
  warnOfMisnamedMaps(mod);
  const maps: MapSource[] = [];
  for (const name of findMaps(mod)) {
    reading(mapPath(name));
    const file = files.addText(mapPath(name), CONTENT_LIMITS.mapBytes);
    if ("code" in file) {
      mod.diagnostics.push(diagnoseFile(mod.folder.shown(mapPath(name)), file));
      continue;
    }
    const written = scenePathIn(file.text);
    const scene = written === undefined ? null : files.add(written, MAPS_FOLDER);
    maps.push({ name, text: file.text, scene: !scene || "code" in scene ? scene : await sceneOf(scene) });
  }
  const worlds = await readWorlds(mod, files, reading);
  const pathsOf = (declared: readonly Located<string>[]) => [
    ...new Set(declared.flatMap((written) => files.addDeclared(written)?.path ?? [])),
  ];
  const [sounds, images] = [pathsOf(mod.manifest.sounds), pathsOf(mod.manifest.images)];
  watch.reading(null);
  const all = [...new Map<string, ModFile>([...files.sources, ...files.byPath]).values()].sort((a, b) =>
    compareText(a.path, b.path),
  );
  const listing = {
    id: mod.id,
    version: mod.manifest.version ?? "",
    hash: sha256(JSON.stringify(all.map(({ path, hash }) => [path, hash]))),
    files: all.map(({ path, hash, size, baked }) => ({ path, hash, size, ...(baked && { baked }) })),
  };
  return {
    listing,
    bytes: new Map([...files.byPath.values()].map(({ hash, bytes }) => [hash, bytes])),
    archetypes,
    sounds,
    images,
    scenes: listed,
    maps,
    worlds,
  };
}

/** One index of these mods' archetypes, and of the scenes that they use. */
export function buildRegistry(mods: readonly ModAssets[]): { archetypes: Archetype[]; scenes: SceneAsset[] } {
  const indices = new Map<SceneAsset, number>();
  const archetypes = mods.flatMap(({ listing: { id: mod }, archetypes }) =>
    archetypes.flatMap(({ id, form, behaviour, asset }): Archetype[] => {
      const common = { name: `${mod}/archetype/${id}`, mod, ...behaviour };
      if (form.kind === "shape") return [{ ...common, form }];
      if (!asset) return [];
      const scene = indices.get(asset) ?? indices.size;
      indices.set(asset, scene);
      return [{ ...common, form: { kind: "scene", scene, collider: form.collider } }];
    }),
  );
  return { archetypes, scenes: [...new Set([...indices.keys(), ...mods.flatMap(({ scenes }) => scenes)])] };
}

type PeerFile = ModFile & FileContents;

class PeerFiles {
  readonly byPath = new Map<string, PeerFile>();
  readonly sources = new Map<string, ModFile>();
  readonly #mod: InstalledMod;

  constructor(mod: InstalledMod) {
    this.#mod = mod;
    this.#keep(MANIFEST, Buffer.from(mod.manifestText));
  }

  addDeclared({ value, node }: Located<string>): PeerFile | undefined {
    const file = this.add(value, ".");
    return "code" in file ? node.report(file) : file;
  }

  add(written: string, from: string): PeerFile | Fault {
    const found = this.#mod.folder.find(written, from);
    if ("code" in found) return found;
    const known = this.byPath.get(found.path);
    if (known) return known;
    if (/\.[cm]?[jt]s$/i.test(found.path)) {
      const message = `${quote(found.path)} is a script, and scripts are never sent to peers`;
      return { code: "wrong-file-type", message, hint: "refer to a buffer or an image" };
    }
    if (/^data\/spawn.*\.ron$/i.test(found.path)) {
      const message = `${quote(found.path)} is spawn data, which is never sent to peers`;
      return { code: "wrong-file-type", message, hint: "refer to a buffer or an image" };
    }
    const contents = this.#mod.folder.read(found.path, CONTENT_LIMITS.fileBytes);
    if ("code" in contents) return contents;
    const bytes = isTextScene(contents) ? this.#clean(contents) : contents.bytes;
    return "code" in bytes ? bytes : this.#keep(found.path, bytes);
  }

  addText(path: string, mostBytes: number): { readonly text: string } | Fault {
    const contents = this.#mod.folder.readText(path, mostBytes);
    if (!("code" in contents)) this.#keep(path, Buffer.from(contents.text));
    return contents;
  }

  addSource(written: string): Uint8Array | Fault {
    const contents = this.#mod.folder.read(written, CONTENT_LIMITS.fileBytes);
    if ("code" in contents) return contents;
    const { path } = contents;
    if (!this.sources.has(path)) {
      const clean = this.#clean(contents);
      if ("code" in clean) return clean;
      this.sources.set(path, { path, hash: sha256(clean), size: clean.length, baked: true });
    }
    return contents.bytes;
  }

  /** One text has one hash, whatever BOM and line endings it was saved with. */
  #clean({ path, bytes }: FileContents): Uint8Array | Fault {
    const text = decodeText(this.#mod.folder.shown(path), bytes);
    return typeof text === "string" ? Buffer.from(text) : text;
  }

  #keep(path: string, bytes: Uint8Array): PeerFile {
    const file = { path, bytes, hash: sha256(bytes), size: bytes.length };
    this.byPath.set(path, file);
    return file;
  }
}

async function readWorlds(
  mod: InstalledMod,
  files: PeerFiles,
  reading: (path: string) => void,
): Promise<WorldSource[]> {
  const worlds: WorldSource[] = [];
  for (const declared of mod.manifest.worlds) {
    if (findMaps(mod).includes(declared.id)) {
      const message = `this mod has a map ${quote(declared.id)} already, in ${mapPath(declared.id)}`;
      declared.node.child("id").report({ code: "duplicate-id", message, hint: "give the world another id" });
    }
    const { readWorld } = await import("../features/worlds/load/read-world.ts");
    worlds.push(await readWorld(declared, mod, files, reading));
  }
  return worlds;
}

async function readSceneAsset(
  mod: InstalledMod,
  { path, bytes, hash }: PeerFile,
  files: PeerFiles,
  shared: SharedScenes,
): Promise<SceneAsset | null> {
  const { readScene } = await import("../formats/gltf/read-scene.ts");
  let refersToFiles = false;
  const { scene, references, diagnostics } = await readScene({
    file: mod.folder.shown(path),
    bytes,
    readReferenced(written) {
      refersToFiles = true;
      const file = files.add(written, posix.dirname(path));
      return "code" in file ? { ...file, missing: file.code === "missing-file" } : file;
    },
  });
  for (const diagnostic of diagnostics) mod.diagnostics.push(diagnostic);
  if (!scene) return null;
  const hashed = references.map(([uri, target]) => [uri, files.byPath.get(target)?.hash ?? ""] as const);
  const asset = { hash, references: hashed, scene };
  if (!refersToFiles) shared.set(hash, asset);
  return asset;
}

/** A peer hashes a map's scene without reading the rest of the map. */
function scenePathIn(text: string): string | undefined {
  const parsed = /\.gl(b|tf)"/i.test(text) ? parseJson(text) : {};
  const scene = "value" in parsed && isJsonObject(parsed.value) ? parsed.value.scene : undefined;
  return typeof scene === "string" && /\.gl(b|tf)$/i.test(scene) ? scene : undefined;
}

/** By its contents, because exporters and people do put either form under either ending. */
function isTextScene({ path, bytes }: FileContents): boolean {
  return /\.gl(b|tf)$/i.test(path) && startsAsJson(bytes);
}
