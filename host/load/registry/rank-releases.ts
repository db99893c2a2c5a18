import prerelease from "semver/functions/prerelease.js";
import rcompare from "semver/functions/rcompare.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";

interface Ranked {
  readonly version: string;
  readonly deprecated?: string | undefined;
}

interface Preferences {
  /** The version that is locked or installed. */
  readonly current?: string | undefined;
  /** Whether `current` is wanted more than any newer version. */
  readonly keepsCurrent?: boolean;
  /** The range that the user asked for. */
  readonly range?: string | undefined;
  /** The version with the dist-tag "latest". */
  readonly latest: unknown;
}

/**
 * Sorts a mod's versions with the most wanted first: from the newest down, much as npm does. Versions past "latest",
 * deprecated ones, and prereleases that nobody asked for come after the rest, in that order.
 */
export function rankReleases<Release extends Ranked>(
  releases: readonly Release[],
  { current, keepsCurrent = false, range = "*", latest }: Preferences,
): Release[] {
  const isCeiling = typeof latest === "string" && valid(latest) && satisfies(latest, range);
  const ceiling = isCeiling && (!current || rcompare(current, latest) >= 0) ? latest : undefined;
  const classOf = ({ version, deprecated }: Release): number => {
    if (version === current) return keepsCurrent ? -1 : 0;
    // By npm's rule, a range takes only the prereleases of a version of which it names one.
    if (prerelease(version) && !satisfies(version, range) && !(current && satisfies(version, `^${current}`))) return 3;
    if (deprecated) return 2;
    return ceiling && rcompare(version, ceiling) < 0 ? 1 : 0;
  };
  return releases
    .map((release) => ({ release, class: classOf(release) }))
    .sort((a, b) => a.class - b.class || rcompare(a.release.version, b.release.version))
    .map(({ release }) => release);
}
