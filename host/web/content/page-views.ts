import { ONE, UNTURNED, vec } from "../../../sdk/vectors.ts";
import type { Archetype } from "../../content/content.ts";
import { FAILED_COLOR, familyName, type PropViews, type ViewItem } from "../../content/props.ts";
import { downloadFiles, fetchViewsFile, type HostAccess, type WantedFile } from "../../peer/download.ts";
import type { Catalog } from "../../wire/handshake.ts";
import type { BrowserStore } from "./browser-store.ts";

/** The views of the map's objects. The host evaluates them only on request. */
export class PageViews {
  /** The files that the views were read from. */
  readonly files: readonly WantedFile[];
  readonly #views: PropViews["views"];
  readonly #indices: ReadonlyMap<string, number>;

  constructor(files: readonly WantedFile[] = [], { views, props }: PropViews = { views: [], props: [] }) {
    this.files = files;
    this.#views = views;
    this.#indices = new Map(props);
  }

  get hasLights(): boolean {
    return this.#views.some((items) => items?.some(({ kind }) => kind === "light"));
  }

  static async load(host: HostAccess, { archetypes }: Catalog, store: BrowserStore): Promise<PageViews> {
    if (!archetypes.some(({ form, family }) => form.kind === "compound" && family !== undefined))
      return new PageViews();
    const file = await fetchViewsFile(host);
    await downloadFiles(host, [file], store);
    return new PageViews([file], JSON.parse(await store.get(file.hash).text()));
  }

  /** The view of a prop's archetype, or a box of its bounds if it has none. Equal keys mean equal views. */
  find({ name, form }: Archetype): { key: string; items: readonly ViewItem[] } | undefined {
    if (form.kind !== "compound") return undefined;
    const index = this.#indices.get(name.slice(familyName(name).length + 1)) ?? -1;
    const items = this.#views[index];
    if (items) return { key: `view ${this.files[0]?.hash} ${index}`, items };
    const { min, max } = form.bounds;
    const shape = { kind: "box", size: vec.sub(max, min) } as const;
    const pose = { offset: vec.lerp(min, max, 0.5), rotation: UNTURNED, scale: ONE };
    return {
      key: `bounds ${min} ${max}`,
      items: [{ kind: "shape", shape, ...pose, color: FAILED_COLOR, glow: false }],
    };
  }
}
