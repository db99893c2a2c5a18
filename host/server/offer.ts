import { createHash } from "node:crypto";
import type { Loaded } from "../load/load.ts";
import { type Catalog, type Offer, PROTOCOL_VERSION } from "../wire/handshake.ts";

/** What peers are told, and every file that they may download. */
export interface Offering {
  readonly offer: Offer;
  /** By hash. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

export function offeringOf({ content, config, files }: Loaded): Offering {
  const catalog: Catalog = {
    archetypes: content.archetypes,
    scenes: content.scenes.map(({ hash, references }) => ({ hash, references })),
  };
  const bytes = Buffer.from(JSON.stringify(catalog));
  const offer: Offer = {
    protocol: PROTOCOL_VERSION,
    name: config.session.name,
    contentCheck: config.session.contentCheck,
    mods: content.mods.map(({ id, version, hash, files }) => ({ id, version, hash, files })),
    catalog: createHash("sha256").update(bytes).digest("hex"),
  };
  return { offer, files: new Map(files).set(offer.catalog, bytes) };
}
