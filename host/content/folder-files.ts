import { posix } from "node:path";
import type { Fault } from "../formats/diagnostic.ts";
import { type LevelFiles, resolveBeside } from "../formats/levels/level-files.ts";
import { LEVEL_LIMITS } from "../formats/levels/level-limits.ts";
import type { ModFolder } from "./mod-folder.ts";
import { readFile } from "./read-file.ts";

/** Gives the LDtk and Tiled readers access to a mod's folder. */
export class FolderFiles implements LevelFiles {
  readonly folder: ModFolder;
  readonly resolve = resolveBeside;

  constructor(folder: ModFolder) {
    this.folder = folder;
  }

  async read(path: string): Promise<Uint8Array | Fault> {
    const found = this.folder.read(path, LEVEL_LIMITS.fileBytes);
    return "code" in found ? found : found.bytes;
  }

  /** An image read here does not count towards the mod's size, since a tileset may list many that no level draws. */
  async readImage(path: string): Promise<Uint8Array | Fault> {
    const found = this.folder.find(path);
    return "code" in found ? found : readFile(found.pathOnDisk, found.path, LEVEL_LIMITS.fileBytes);
  }

  async probe(path: string): Promise<Fault | undefined> {
    const found = this.folder.find(path);
    return "code" in found ? found : undefined;
  }

  async listBeside(path: string): Promise<readonly string[]> {
    return this.folder.namesIn(posix.dirname(path));
  }

  shown(path: string): string {
    return this.folder.shown(path);
  }
}
