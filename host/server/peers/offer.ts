import type { MapGround } from "../../content/content.ts";
import { sha256 } from "../../content/sha256.ts";
import type { Loaded } from "../../load/load.ts";
import { type Catalog, type Offer, PROTOCOL_VERSION } from "../../wire/handshake.ts";
import { type GroundListing, packTerrain } from "../../wire/map-listing.ts";
import { evaluateViews, type ViewsFile } from "../http/views.ts";

/** A peer may still be downloading what was offered this many reloads ago. */
const EARLIER_OFFERS_KEPT = 3;

/** The offer, which describes the session's content to peers, and every file that they may download. */
export class Downloads {
  #current: Offering;
  #earlier: Offering[] = [];
  #loaded: Loaded;
  #views: Promise<ViewsFile> | undefined;
  /** The last few views files that were requested. */
  #viewsFiles: ViewsFile[] = [];
  readonly #warn: (message: string) => void;

  constructor(loaded: Loaded, warn: (message: string) => void) {
    this.#loaded = loaded;
    this.#warn = warn;
    this.#current = offeringOf(loaded);
  }

  get offer(): Offer {
    return this.#current.offer;
  }

  /** The offer as JSON. */
  get json(): Uint8Array {
    return this.#current.json;
  }

  file(hash: string): Uint8Array | undefined {
    const offered = [this.#current, ...this.#earlier].find(({ files }) => files.has(hash))?.files.get(hash);
    return offered ?? this.#viewsFiles.find((file) => file.hash === hash)?.bytes;
  }

  /** The map objects' views, evaluated once per load. */
  views(): Promise<ViewsFile> {
    this.#views ??= evaluateViews(this.#loaded, this.#warn).then((file) => {
      this.#viewsFiles = [file, ...this.#viewsFiles.slice(0, EARLIER_OFFERS_KEPT)];
      return file;
    });
    return this.#views;
  }

  replace(loaded: Loaded): void {
    this.#loaded = loaded;
    this.#views = undefined;
    const next = offeringOf(loaded);
    // Most edits are to scripts, and change nothing here.
    if (next.json.equals(this.#current.json)) return;
    // A file that did not change is held once.
    for (const [hash, bytes] of next.files) next.files.set(hash, this.file(hash) ?? bytes);
    this.#earlier = [this.#current, ...this.#earlier].slice(0, EARLIER_OFFERS_KEPT);
    this.#current = next;
  }
}

interface Offering {
  readonly offer: Offer;
  readonly json: Buffer;
  /** By hash. */
  readonly files: Map<string, Uint8Array>;
}

function offeringOf({ content, config, files }: Loaded): Offering {
  const served = new Map(files);
  // Peers must not download the raw levels: they see objects only as entities, without their fields.
  if (content.map.ground.kind === "levels") for (const { hash } of content.map.ground.levels) served.delete(hash);
  const catalog: Catalog = {
    ground: listGround(content.map.ground, served),
    archetypes: content.archetypes,
    scenes: content.scenes.map(({ hash, references }) => ({ hash, references })),
  };
  const bytes = Buffer.from(JSON.stringify(catalog));
  const offer: Offer = {
    protocol: PROTOCOL_VERSION,
    name: config.session.name,
    contentCheck: config.session.contentCheck,
    mods: content.mods.map(({ id, version, hash, files }) => ({ id, version, hash, files })),
    catalog: serve(bytes, served),
  };
  return { offer, json: Buffer.from(JSON.stringify(offer)), files: served };
}

function listGround(ground: MapGround, served: Map<string, Uint8Array>): GroundListing {
  if (ground.kind === "levels")
    return { kind: "levels", bounds: ground.bounds, levels: ground.levels.map(({ id, area }) => ({ id, area })) };
  if (ground.kind !== "terrain") return ground;
  const { columns, rows, cellSize, levelHeight, blocks } = ground.grid;
  const packed = packTerrain(ground.grid);
  return {
    kind: "terrain",
    columns,
    rows,
    cellSize,
    levelHeight,
    blocks,
    hash: serve(packed, served),
    size: packed.length,
  };
}

/** Adds the bytes to the served files, and returns their hash. */
function serve(bytes: Uint8Array, served: Map<string, Uint8Array>): string {
  const hash = sha256(bytes);
  served.set(hash, bytes);
  return hash;
}
