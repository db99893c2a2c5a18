import { CONTENT_LIMITS } from "../../content/content-limits.ts";

/** What an archive may hold. docs/limits.md states each. */
export const SHARING_LIMITS = {
  /** Room for a mod at its limit that does not compress at all. */
  archiveBytes: 2 * CONTENT_LIMITS.modBytes,
  /** Including folders and ignored files. */
  entries: 100_000,
  /** How many folders deep a mod may lie in an archive. */
  wrappers: 16,
  /** These two count what would be installed, over all the mods of one archive. */
  files: CONTENT_LIMITS.filesPerMod,
  inflatedBytes: CONTENT_LIMITS.modBytes,
} as const;
