import * as z from "zod";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { ContentError } from "../content-error.ts";
import { KEYWORD, modIdOf } from "./package-metadata.ts";
import { type RegistryClient, type RegistryOptions, withRegistry } from "./registry-client.ts";
import { badAnswer } from "./registry-faults.ts";
import { REGISTRY_LIMITS } from "./registry-limits.ts";

interface FoundMod {
  readonly id: string;
  readonly version: string;
  readonly description: string;
}

interface SearchReport {
  readonly mods: readonly FoundMod[];
  readonly diagnostics: readonly Diagnostic[];
}

/** The most that npm's registry gives. */
const PAGE_SIZE = 250;
/** Read from one page, for a registry that ignores its size. */
const MOST_RESULTS = PAGE_SIZE * REGISTRY_LIMITS.searchPages;

const page = z.object({ objects: z.array(z.unknown()), total: z.number().catch(0) });
const result = z.object({
  package: z.object({
    name: z.string(),
    // Verdaccio gives the tags in its place.
    version: z.string().catch(""),
    "dist-tags": z.object({ latest: z.string() }).catch({ latest: "" }),
    description: z.string().catch(""),
    keywords: z.array(z.unknown()).catch([]),
  }),
});

/** The mods that the default registry finds for these words, in its order. Rejects with a `ContentError`. */
export function searchMods(words: readonly string[], options: RegistryOptions): Promise<SearchReport> {
  return withRegistry(options, async (client) => {
    const byKeyword = await readPages(client, `keywords:${KEYWORD} ${words.join(" ")}`);
    if (byKeyword.mods.length > 0) return byKeyword;
    // A registry that knows no qualifier, such as Verdaccio, looks for it as a word. Every mod has this in its name.
    const all = await readPages(client, "modyard");
    const terms = words.flatMap((word) => word.toLowerCase().split(/\s+/));
    const matches = ({ id, description }: FoundMod) =>
      terms.every((term) => `${id} ${description}`.toLowerCase().includes(term));
    return { ...all, mods: all.mods.filter(matches) };
  });
}

async function readPages(client: RegistryClient, text: string): Promise<SearchReport> {
  const mods = new Map<string, FoundMod>();
  const names = new Set<string>();
  for (let [pages, from] = [0, 0]; pages < REGISTRY_LIMITS.searchPages; pages++) {
    const { data } = page.safeParse(await client.search({ text, size: `${PAGE_SIZE}`, from: `${from}` }));
    if (!data)
      throw new ContentError([client.diagnose(undefined, badAnswer("sent something else than search results"))]);
    const known = names.size;
    for (const found of data.objects
      .slice(0, MOST_RESULTS)
      .flatMap((each) => result.safeParse(each).data?.package ?? [])) {
      const { name, description, keywords, version, "dist-tags": tags } = found;
      const id = modIdOf(name);
      names.add(name);
      if (id && keywords.includes(KEYWORD)) mods.set(id, { id, version: version || tags.latest, description });
    }
    from += Math.min(data.objects.length, MOST_RESULTS);
    // Some registries give smaller pages than were asked for, some count only the page in `total`, and some ignore `from`.
    const hasMore = names.size > known && (from < data.total || data.objects.length === PAGE_SIZE);
    if (!hasMore) return { mods: [...mods.values()], diagnostics: [] };
  }
  const message = `the registry has more results than the ${names.size} that were read`;
  const warning = { severity: "warning", code: "more-results", message, hint: "search for more exact words" } as const;
  return { mods: [...mods.values()], diagnostics: [client.diagnose(undefined, warning)] };
}
