/** What working with a registry may cost. docs/publishing.md states each. A package has an archive's limits. */
export const REGISTRY_LIMITS = {
  requestsAtOnce: 8,
  /** Unless npm's `fetch-timeout` is set. */
  silenceSeconds: 15,
  /** For one try, from the request to its last byte. */
  metadataSeconds: 60,
  packageSeconds: 900,
  /** npm's `fetch-retries` is obeyed up to this. */
  retries: 5,
  retryAfterSeconds: 30,
  redirects: 20,
  metadataBytes: 32 * 2 ** 20,
  allMetadataBytes: 128 * 2 ** 20,
  /** The `modyard` field of one version, as JSON. */
  modMetadataBytes: 128 * 2 ** 10,
  /** The mods whose metadata one command reads. */
  mods: 2000,
  resolverSteps: 20_000_000,
  searchPages: 4,
} as const;
