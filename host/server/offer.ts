import { createHash } from "node:crypto";
import type { MapGround } from "../content/content.ts";
import type { Loaded } from "../load/load.ts";
import { type Catalog, type Offer, PROTOCOL_VERSION } from "../wire/handshake.ts";
import { type GroundListing, packTerrain } from "../wire/map-listing.ts";

/** What peers are told, and every file that they may download. */
export interface Offering {
  readonly offer: Offer;
  /** By hash. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

export function offeringOf({ content, config, files }: Loaded): Offering {
  const served = new Map(files);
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
  return { offer, files: served };
}

function listGround(ground: MapGround, served: Map<string, Uint8Array>): GroundListing {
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

/** Returns the hash that it is served by. */
function serve(bytes: Uint8Array, served: Map<string, Uint8Array>): string {
  const hash = createHash("sha256").update(bytes).digest("hex");
  served.set(hash, bytes);
  return hash;
}
