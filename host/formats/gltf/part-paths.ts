import { countWhile } from "../binary-search.ts";
import { addTo, getOrCreate } from "../multimap.ts";
import type { SceneNode } from "./scene.ts";

type Named = Pick<SceneNode, "name" | "parent">;

/**
 * Finds a scene's parts. A path is the names of nodes joined by "/", with unnamed nodes skipped; it may begin at any
 * depth with a name that is unique. Nodes are indices into `scene.nodes`, and -1 is the root.
 */
export class PartIndex {
  readonly #nodes: readonly Named[];
  /** The nearest named node above each node. */
  readonly #above: Int32Array;
  /** For each node, the index after its last descendant. */
  readonly #ends: Int32Array;
  /** The nodes of each name, in order. */
  readonly #byName = new Map<string, number[]>();
  /** The nodes by name, and then by the nearest named node above them. */
  readonly #byNameAbove = new Map<string, Map<number, number[]>>();
  /** How many slashes names hold, so that a path is cut only where a name could end. */
  readonly #slashCounts = new Set<number>();

  constructor({ nodes }: { readonly nodes: readonly Named[] }) {
    this.#nodes = nodes;
    this.#above = new Int32Array(nodes.length);
    this.#ends = new Int32Array(nodes.length).map((_, node) => node + 1);
    nodes.forEach(({ name, parent }, node) => {
      const above = this.#namedAtOrAbove(parent);
      this.#above[node] = above;
      if (name === "") return;
      this.#slashCounts.add(name.split("/").length - 1);
      addTo(this.#byName, name, node);
      const byAbove = getOrCreate(this.#byNameAbove, name, () => new Map());
      addTo(byAbove, above, node);
    });
    for (let node = nodes.length - 1; node >= 0; node--) {
      const parent = nodes[node]?.parent ?? -1;
      if (parent >= 0) this.#ends[parent] = Math.max(this.#endOf(parent), this.#endOf(node));
    }
  }

  /** The node at `path` below `under`. A whole path wins over a unique name; of several at one path, the first. */
  resolve(path: string, under = -1): number | "unknown" | "ambiguous" {
    if (path === "") return under;
    const steps = path.split("/");
    const anchor = this.#namedAtOrAbove(under);
    const direct = this.#follow(steps, 0, anchor, under);
    if (direct !== null) return direct;

    let outcome: "unknown" | "ambiguous" = "unknown";
    for (const [name, next] of this.#namesAt(steps, 0)) {
      const matches = this.#within(this.#byName.get(name), under, 2);
      const [only] = matches;
      if (matches.length > 1) outcome = "ambiguous";
      else if (only !== undefined) {
        const found = this.#follow(steps, next, only, under);
        if (found !== null) return found;
      }
    }
    return outcome;
  }

  /** The full path of the nearest named node at or above `node`; "" if there is none. */
  pathOf(node: number): string {
    const names: string[] = [];
    for (let at = this.#namedAtOrAbove(node); at >= 0; at = this.#above[at] ?? -1) names.push(this.#nameOf(at));
    return names.reverse().join("/");
  }

  /** Like `pathOf`, but the name alone where that resolves to the same node. */
  shortestPathOf(node: number): string {
    const named = this.#namedAtOrAbove(node);
    const name = this.#nameOf(named);
    return this.resolve(name) === named ? name : this.pathOf(named);
  }

  /** The full path of every named node, depth first, duplicates kept. */
  paths(): string[] {
    const paths: string[] = [];
    this.#nodes.forEach(({ name }, node) => {
      const above = paths[this.#above[node] ?? -1];
      paths.push(name === "" || above === undefined ? name : `${above}/${name}`);
    });
    return paths.filter((path) => path !== "");
  }

  /** The first node that `steps`, from `start` on, lead to from the named node `from`. No node is visited twice. */
  #follow(steps: readonly string[], start: number, from: number, under: number): number | null {
    const reached = new Map([[start, [from]]]);
    let first = start === steps.length ? from : null;
    for (let step = start; step < steps.length; step++) {
      const parents = reached.get(step);
      if (!parents) continue;
      for (const [name, next] of this.#namesAt(steps, step)) {
        const byAbove = this.#byNameAbove.get(name);
        for (const parent of byAbove ? parents : []) {
          const last = next === steps.length;
          for (const child of this.#within(byAbove?.get(parent), under, last ? 1 : Infinity)) {
            if (last) first = Math.min(first ?? child, child);
            else addTo(reached, next, child);
          }
        }
      }
    }
    return first;
  }

  /** Each name that could begin at `steps[start]`, with the step that follows it. */
  *#namesAt(steps: readonly string[], start: number): Generator<[name: string, next: number]> {
    for (const slashes of this.#slashCounts) {
      const next = start + slashes + 1;
      if (next <= steps.length) yield [steps.slice(start, next).join("/"), next];
    }
  }

  /** The first `most` of `sorted` that lie below `under`. */
  #within(sorted: readonly number[] = [], under: number, most: number): number[] {
    const low = countWhile(sorted, (node) => node <= under);
    return sorted.slice(low, low + most).filter((node) => node < this.#endOf(under));
  }

  #namedAtOrAbove(node: number): number {
    return this.#nameOf(node) !== "" ? node : (this.#above[node] ?? -1);
  }

  #nameOf(node: number): string {
    return this.#nodes[node]?.name ?? "";
  }

  #endOf(node: number): number {
    return this.#ends[node] ?? this.#nodes.length;
  }
}
