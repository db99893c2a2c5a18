import { ONE } from "../../../sdk/vectors.ts";
import { type Archetype, type ModListing, rgbaHex } from "../../content/content.ts";
import type { Ground } from "../../content/ground/terrain.ts";
import { isDerived } from "../../content/props.ts";
import type { Scene } from "../../formats/gltf/scene.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { messageOf } from "../../formats/wording.ts";
import { catalogFile, downloadFiles, filesOf, type HostAccess, type Progress } from "../../peer/download.ts";
import type { Catalog, Offer } from "../../wire/handshake.ts";
import { AVATAR_ARCHETYPE } from "../../wire/packet.ts";
import { buildAvatar } from "./avatar.ts";
import type { BrowserStore } from "./browser-store.ts";
import { buildView } from "./build-view.ts";
import { collisionSceneOf } from "./collision-scene.ts";
import { GltfLoading } from "./load-gltf.ts";
import { type Appearance, Model } from "./model.ts";
import { filesOfGround, loadPageMap, type PageMap, PLAIN_MAP } from "./page-map.ts";
import { PageViews } from "./page-views.ts";
import { shapeRecipe } from "./shapes.ts";

interface LibraryListener {
  progress(progress: Progress): void;
  warning(text: string): void;
}

const STAND_IN = shapeRecipe({ kind: "box", size: ONE });

/** The content of the latest offer, ready to draw and play. */
export class Library {
  map: PageMap = PLAIN_MAP;
  /** Where the latest offer came from. */
  host: HostAccess = { address: location.href };
  readonly #store: BrowserStore;
  readonly #listener: LibraryListener;
  /** Keyed by their source, so that a reload keeps the unchanged models. */
  readonly #models = new Map<string, Model>();
  readonly #collisionScenes = new WeakMap<Model, Scene>();
  readonly #urls = new Map<string, string>();
  #archetypes = new Map<string, Archetype>();
  #appearances = new Map<string, Appearance>();
  #scenes: readonly (Model | undefined)[] = [];
  #scenesByHash = new Map<string, Model | undefined>();
  #views = new PageViews();
  #catalog = "";
  /** By `<mod>/<path>`. */
  #hashes = new Map<string, string>();

  constructor(store: BrowserStore, listener: LibraryListener) {
    this.#store = store;
    this.#listener = listener;
  }

  /** Downloads and prepares the offer's new content. The old content stays in use until all of it is ready. */
  async load(host: HostAccess, offer: Offer): Promise<void> {
    const files = [catalogFile(offer), ...filesOf(offer.mods.map(withoutMapFiles))];
    await downloadFiles(host, files, this.#store, this.#listener.progress);
    const catalog = JSON.parse(await this.#store.get(offer.catalog).text()) as Catalog;
    files.push(...filesOfGround(catalog.ground));
    await downloadFiles(host, filesOfGround(catalog.ground), this.#store, this.#listener.progress);
    const views = await PageViews.load(host, catalog, this.#store);
    files.push(...views.files);
    const names = new Map(files.map(({ hash, name }) => [hash, name]));
    const gltf = new GltfLoading();
    const scenes = await Promise.all(
      catalog.scenes.map((asset) => this.#loadScene(gltf, asset, names.get(asset.hash))),
    );
    await gltf.close();
    for (const { form, solid } of catalog.archetypes) {
      const model = solid && form.kind === "scene" && scenes[form.scene];
      if (model && !this.#collisionScenes.has(model)) this.#collisionScenes.set(model, await collisionSceneOf(model));
    }
    const map = await loadPageMap(catalog.ground, this.#store, scenes, this.map);
    host.signal?.throwIfAborted();

    this.map = map;
    this.host = host;
    this.#scenes = scenes;
    this.#archetypes = new Map(catalog.archetypes.map((archetype) => [archetype.name, archetype]));
    this.#views = views;
    this.#scenesByHash = new Map(catalog.scenes.map(({ hash }, index) => [hash, scenes[index]]));
    this.#catalog = offer.catalog;
    // A prop's appearance is built when it first comes into view, since a map may have very many.
    const declared = catalog.archetypes.filter(({ name }) => !isDerived(name));
    this.#appearances = new Map(declared.map((archetype) => [archetype.name, this.#appearanceOf(archetype)]));
    const avatar = getOrCreate(this.#models, AVATAR_ARCHETYPE, buildAvatar);
    this.#appearances.set(AVATAR_ARCHETYPE, { model: avatar, size: ONE, color: null, visible: true });
    this.#hashes = new Map(
      offer.mods.flatMap(({ id, files }) => files.map(({ path, hash }) => [`${id}/${path}`, hash])),
    );
    void this.#store.keepOnly(new Set(names.keys()));
  }

  /** Frees what only earlier offers used, once nothing draws it. Returns the models that are gone. */
  sweep(): Model[] {
    const used = new Set([...this.#scenes, ...[...this.#appearances.values()].map(({ model }) => model)]);
    if (this.map.kind === "scene") used.add(this.map.model);
    const unused = [...this.#models].filter(([, model]) => !used.has(model));
    for (const [key, model] of unused) {
      this.#models.delete(key);
      model.dispose();
    }
    const offered = new Set(this.#hashes.values());
    for (const [hash, url] of this.#urls) if (!offered.has(hash) && this.#urls.delete(hash)) URL.revokeObjectURL(url);
    return unused.map(([, model]) => model);
  }

  /** Whether any of the map's objects has a light. */
  get hasMapLights(): boolean {
    return this.#views.hasLights;
  }

  get ground(): Ground {
    return this.map.ground;
  }

  archetype(name: string): Archetype | undefined {
    return this.#archetypes.get(name);
  }

  appearance(name: string): Appearance | undefined {
    const archetype = this.#appearances.has(name) ? undefined : this.#archetypes.get(name);
    if (archetype) this.#appearances.set(name, this.#appearanceOf(archetype));
    return this.#appearances.get(name);
  }

  /** The scene at this index of the catalog, as physics takes it. Only those of solid archetypes have one. */
  collisionScene(index: number): Scene | undefined {
    const model = this.#scenes[index];
    return model && this.#collisionScenes.get(model);
  }

  /** A file of the offer. It throws for any other. */
  file(hash: string): Blob {
    return this.#store.get(hash);
  }

  /** A local address for a mod's file, which is the same for as long as its bytes are. */
  url(mod: string, path: string): string | undefined {
    const hash = this.#hashes.get(`${mod}/${path}`);
    if (hash && !this.#urls.has(hash)) this.#urls.set(hash, URL.createObjectURL(this.#store.get(hash)));
    return hash && this.#urls.get(hash);
  }

  async #loadScene(gltf: GltfLoading, asset: Catalog["scenes"][number], name = "A model"): Promise<Model | undefined> {
    const key = JSON.stringify([asset.hash, asset.references]);
    try {
      if (this.#models.has(key)) return this.#models.get(key);
      const references = new Map(asset.references.map(([uri, hash]) => [uri, this.#store.get(hash)]));
      const { scene, animations } = await gltf.load(this.#store.get(asset.hash), references);
      return getOrCreate(this.#models, key, () => new Model(scene, animations));
    } catch (error) {
      const cause = messageOf(error);
      this.#listener.warning(`${name} cannot be drawn, so a pink box stands in for it. Export it again. (${cause})`);
      return undefined;
    }
  }

  #appearanceOf(archetype: Archetype): Appearance {
    const { form, visible } = archetype;
    const view = this.#views.find(archetype);
    if (view) {
      const build = () => new Model(buildView(view.items, (hash) => this.#scenesByHash.get(hash)?.template));
      const lights = view.items.filter((item) => item.kind === "light");
      const model = getOrCreate(this.#models, `${this.#catalog} ${view.key}`, build);
      return { model, size: ONE, color: null, visible, lights };
    }
    const model = form.kind === "scene" && this.#scenes[form.scene];
    if (model) return { model, size: ONE, color: form.color === undefined ? null : rgbaHex(form.color), visible };
    const { key, size, build } = form.kind === "shape" ? shapeRecipe(form.shape) : STAND_IN;
    const color = form.kind === "shape" ? rgbaHex(form.color) : "#ff3fc8";
    return { model: getOrCreate(this.#models, key, build), size, color, visible };
  }
}

/** Drops the map files, since the host sends the page the current map ready to use. */
function withoutMapFiles(mod: ModListing): ModListing {
  return { ...mod, files: mod.files.filter(({ path }) => !/^maps\/[^/]+\.json$/.test(path)) };
}
