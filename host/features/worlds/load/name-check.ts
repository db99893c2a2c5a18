import { type Diagnostic, noEffect } from "../../../formats/diagnostic.ts";
import type { LevelData } from "../../../formats/levels/level-data.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { didYouMean, nearest } from "../../../formats/nearest.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import type { DeclaredWorld, SurfaceRule } from "../declare.ts";
import { layersNamed, valueNamesOf } from "./read-cells.ts";

const MOST_NAMED = 12;

/** Finds the layers, values and kinds that a world's declaration names and that no level of it has. */
export class NameCheck {
  readonly #declared: DeclaredWorld;
  /** The layers that have cells, each with the names of its values. */
  readonly #layers = new Map<string, Set<string>>();
  /** For each layer that a rule picks from by number: the IntGrid's values, or the ids of the drawn tiles. */
  readonly #numbers = new Map<string, { readonly isGrid: boolean; readonly known: Set<number> }>();
  readonly #kinds = new Set<string>();

  constructor(declared: DeclaredWorld) {
    this.#declared = declared;
  }

  addLevel(level: LevelData): void {
    for (const layer of level.layers) {
      if (layer.kind === "objects") for (const { type } of layer.objects) if (type !== null) this.#kinds.add(type);
      if (layer.kind === "objects" || layer.kind === "image") continue;
      if (!this.#layers.has(layer.name)) this.#layers.set(layer.name, new Set());
    }
    for (const { layer: name, values } of this.#declared.rules) {
      for (const layer of values ? layersNamed(level, name.value) : [])
        for (const value of valueNamesOf(level, layer)) this.#layers.get(name.value)?.add(value);
      if (!values?.some(({ value }) => typeof value === "number")) continue;
      for (const layer of layersNamed(level, name.value)) {
        const isGrid = layer.kind === "intGrid";
        const numbers = getOrCreate(this.#numbers, name.value, () => ({ isGrid, known: new Set<number>() }));
        for (const number of layer.kind === "intGrid" ? layer.values.map(({ value }) => value) : layer.tiles)
          numbers.known.add(number);
      }
    }
  }

  diagnose(): Diagnostic[] {
    const { rules, kinds, spawns, markers } = this.#declared;
    const found: Diagnostic[] = [];
    for (const { layer, values } of rules) {
      const names = this.#layers.get(layer.value);
      if (!names) {
        const message = `no level has an IntGrid or tile layer ${quote(layer.value)}`;
        const hint = suggest(layer.value, this.#layers.keys(), "add one in the editor");
        found.push(layer.node.diagnose({ code: "unknown-layer", message, hint }));
      }
      for (const { value, node } of values ?? []) {
        if (!names || typeof value === "number" || names.has(value)) continue;
        const message = `the layer ${quote(layer.value)} has no value or tile class ${quote(value)}`;
        found.push(node.diagnose({ code: "unknown-value", message, hint: suggest(value, names, "write its number") }));
      }
      found.push(...this.#diagnoseNumbers(layer.value, values ?? []));
    }
    // A kind that has not been placed yet is no fault, unless it looks like a typo for one that has.
    const named = [...[...kinds].map(([value, { node }]) => ({ value, node })), ...spawns, ...markers];
    const unnamed = [...this.#kinds].filter((kind) => !named.some(({ value }) => value === kind));
    const byLetters = new Map(unnamed.map((kind) => [lettersOf(kind), kind]));
    for (const { value, node } of named) {
      const similar = this.#kinds.has(value) ? byLetters.get(lettersOf(value)) : undefined;
      if (similar !== undefined) {
        const message = `some objects are of the kind ${quote(similar)}, which is not ${quote(value)}, and so are passed over`;
        const hint = "spell them alike in the editor, or name both kinds here";
        found.push(node.diagnose(noEffect(message, hint), "key"));
      }
      const meant = this.#kinds.has(value) ? undefined : nearest(value, unnamed);
      if (meant === undefined) continue;
      const [message, hint] = [`no level has an object of the kind ${quote(value)}`, `did you mean ${quote(meant)}?`];
      found.push(node.diagnose(noEffect(message, hint), "key"));
    }
    return found;
  }

  #diagnoseNumbers(layer: string, values: NonNullable<SurfaceRule["values"]>): Diagnostic[] {
    const { isGrid, known } = this.#numbers.get(layer) ?? {};
    if (!known?.size) return [];
    const absent = values.filter(({ value }) => typeof value === "number" && !known.has(value));
    // A rule may well list tiles that have not been drawn yet, beside some that have.
    if (!isGrid && absent.length < values.length) return [];
    const some = [...known].sort((a, b) => a - b).slice(0, MOST_NAMED);
    const has = `it has ${some.join(", ")}${known.size > some.length ? " and more" : ""}`;
    const hint = isGrid
      ? `write one of its own: ${has}`
      : `write a tile's id in its tileset, which counts from 0: ${has}`;
    return absent.slice(0, isGrid ? undefined : 1).map(({ value, node }) => {
      const message = `the layer ${quote(layer)} has no ${isGrid ? "value" : "tile"} ${value} in any level`;
      return node.diagnose(noEffect(message, hint));
    });
  }
}

/** A kind without case and punctuation. Tiled's classes are typed by hand for each object, so spellings vary. */
function lettersOf(kind: string): string {
  return kind
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

function suggest(typed: string, known: Iterable<string>, withNone: string): string {
  const all = [...known];
  return didYouMean(typed, all, all.length > 0 ? `write ${quoteAll(all.slice(0, MOST_NAMED), "or")}` : withNone);
}
