import { type Content, type Mod, type SceneAsset, sceneKey } from "../content/content.ts";
import type { Loaded, LoadRequest } from "../content/loading/request.ts";
import { sha256 } from "../content/sha256.ts";
import { withoutZod } from "../sandbox/bundle/link-zod.ts";
import { codeReachableFrom } from "../sandbox/bundle/list-exports.ts";
import type { LoadMemo } from "./workshop/load-memo.ts";

export interface ReloadRequest extends LoadRequest {
  /** The hashes of the files, and the keys of the scenes, that the caller has already. */
  readonly known: ReadonlySet<string>;
}

/** A `Loaded` without what the caller has: such a file is null, and such a scene is its key. */
export interface Reloaded extends Omit<Loaded, "content" | "files"> {
  readonly content: Omit<Content, "scenes"> & { readonly scenes: readonly (SceneAsset | string)[] };
  readonly files: ReadonlyMap<string, Uint8Array | null>;
  /** By mod id: a hash of its `init` and all that it uses, or "" if it has none. */
  readonly initHashes: ReadonlyMap<string, string>;
}

export function answerReload(loaded: Loaded, known: ReadonlySet<string>, memo: LoadMemo): Reloaded {
  const { content, files } = loaded;
  const scenes = content.scenes.map((scene) => (known.has(sceneKey(scene)) ? sceneKey(scene) : scene));
  return {
    ...loaded,
    content: { ...content, scenes },
    files: new Map([...files].map(([hash, bytes]) => [hash, known.has(hash) ? null : bytes])),
    initHashes: new Map(content.mods.map((mod) => [mod.id, hashInit(mod, memo)])),
  };
}

/** Loads and starts what a first edit would otherwise wait for. */
export async function warmUp(): Promise<null> {
  const { transform } = await import("esbuild");
  await Promise.all([
    transform(""),
    import("../sandbox/bundle/compile-script.ts"),
    import("../formats/gltf/read-scene.ts"),
  ]);
  return null;
}

function hashInit({ id, script }: Mod, { initHashes }: LoadMemo): string {
  if (!script) return "";
  const known = initHashes.get(id);
  if (known?.code === script.code) return known.hash;
  const init = codeReachableFrom(withoutZod(script.code), "init");
  const hash = init && sha256(init);
  initHashes.set(id, { code: script.code, hash });
  return hash;
}
