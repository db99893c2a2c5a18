import type { ModListing } from "../content/content.ts";
import { CONTENT_LIMITS } from "../content/content-limits.ts";
import { isError, onOneLine } from "../formats/diagnostic.ts";
import { megabytes } from "../formats/wording.ts";
import { loadForPeer } from "../load/load.ts";
import { downloadFiles, filesOf, type HostAccess, type Progress, type WantedFile } from "../peer/download.ts";
import { JoinRefused } from "../peer/join-refused.ts";
import { MAX_HELLO_FILE_BYTES, type Offer } from "../wire/handshake.ts";
import { ContentCache } from "./content-cache.ts";

/** Where a peer's content comes from. With neither a workshop nor `fetch`, it claims to have the host's content. */
export interface Sources {
  readonly workshop?: string | undefined;
  readonly fetch?: boolean | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** The content that a peer has for an offer. */
export interface PeerContent {
  readonly mods: readonly ModListing[];
  /** The names of the archetypes that the peer can resolve; null for all. */
  readonly archetypes: ReadonlySet<string> | null;
  /** The errors in the peer's own copies, one line each. */
  readonly faults: readonly string[];
}

export async function loadPeerContent(host: HostAccess, offer: Offer, sources: Sources): Promise<PeerContent> {
  const { workshop, fetch, onProgress } = sources;
  const own = workshop === undefined ? null : await loadForPeer({ workshop, mods: offer.mods.map(({ id }) => id) });
  if (fetch) {
    const held = new Set(filesOf(own?.mods ?? []).map(({ hash }) => hash));
    const lacking = filesOf(offer.mods).filter(({ hash }) => !held.has(hash));
    checkSizes(lacking);
    const cache = new ContentCache();
    try {
      await downloadFiles(host, lacking, cache, onProgress);
    } finally {
      cache.prune(new Set(lacking.map(({ hash }) => hash)));
    }
  }
  if (fetch || !own) return { mods: offer.mods, archetypes: null, faults: [] };
  return {
    mods: own.mods,
    archetypes: new Set(own.archetypes.map(({ name }) => name)),
    faults: own.diagnostics.filter(isError).map(onOneLine),
  };
}

/** The peer's mods as a hello lists them. A mod's files are listed only if they differ, and while there is room. */
export function listForHello(mods: readonly ModListing[], offer: Offer): ModListing[] {
  const offered = new Map(offer.mods.map(({ id, hash }) => [id, hash]));
  let room = MAX_HELLO_FILE_BYTES;
  return mods.map((mod) => {
    const bytes = offered.get(mod.id) === mod.hash ? Infinity : Buffer.byteLength(JSON.stringify(mod.files));
    if (bytes > room) return { ...mod, files: [] };
    room -= bytes;
    return mod;
  });
}

/** A host decides what is downloaded, and must not be able to fill the memory or the disk. */
function checkSizes(files: readonly WantedFile[]): void {
  let total = 0;
  for (const { name, size } of new Map(files.map((file) => [file.hash, file])).values()) {
    if (size === null || size < 0 || size > CONTENT_LIMITS.fileBytes) {
      throw new JoinRefused(`The host says that ${name} has ${size} bytes, which no file of a mod can have.`);
    }
    total += size;
  }
  if (total <= CONTENT_LIMITS.sessionBytes) return;
  throw new JoinRefused(`The host says that its mods have ${megabytes(total)}, which no session's can have.`);
}
