// How patches are ordered, override each other and clash. Spawn data, archetypes and settings all use it.
import { isDeepStrictEqual } from "node:util";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import type { ValueNode } from "../../formats/value-node.ts";
import type { ModsById } from "../order/load-order.ts";

/** In the order in which they are applied. A declaration is "plain", and a patch in mod.toml is an "update". */
export const PASSES = ["plain", "update", "final"] as const;
export type PatchPass = (typeof PASSES)[number];

/** One file's value for one field. */
export interface Assignment {
  /** A nested field is dotted, and counts by itself. */
  readonly field: string;
  readonly value: unknown;
  /** The id of the file's mod, or "" for server.toml. */
  readonly mod: string;
  readonly node: ValueNode<never>;
  readonly pass: PatchPass;
  /** Other fields whose earlier values this one removes. */
  readonly clears?: readonly string[] | undefined;
  /** The value as it was written. */
  text(): string;
}

export type SourcePlace = { readonly mod: string } & Pick<Diagnostic, "file" | "line" | "column">;

export function placeOf({ mod, node }: Pick<Assignment, "mod" | "node">): SourcePlace {
  const { file, line, column } = node.diagnose({ code: "", message: "", hint: "" });
  return { mod, file, line, column };
}

/** Takes items in their mods' load order, and returns them in the order in which they are applied. */
export function inPatchOrder<Item extends { readonly pass: PatchPass }>(items: readonly Item[]): Item[] {
  return PASSES.flatMap((pass) => items.filter((item) => item.pass === pass));
}

/** The values that files give the fields of one thing. The last for each field counts. */
export class Assignments<Item extends Assignment = Assignment> {
  /** In the order applied. */
  readonly all: Item[] = [];
  readonly #histories = new Map<string, Item[]>();

  constructor(items: readonly Item[] = []) {
    this.add(items);
  }

  add(items: readonly Item[]): void {
    for (const item of items) {
      const history = getOrCreate(this.#histories, item.field, () => []);
      for (const field of item.clears ?? []) {
        for (const cleared of this.historyOf(field)) history.push(cleared);
        this.#histories.delete(field);
      }
      history.push(item);
      this.all.push(item);
    }
  }

  /** The assignments that this field's value has replaced, and then its own. */
  historyOf(field: string): readonly Item[] {
    return this.#histories.get(field) ?? [];
  }

  last(field: string): Item | undefined {
    return this.historyOf(field).at(-1);
  }

  /** The assignment that counts, for each field that has one. */
  current(): Item[] {
    return [...this.#histories.values()].flatMap((history) => history.slice(-1));
  }

  /**
   * Warns where a patch overrides another mod's only because of the load order. It does so on purpose if it is in a
   * later pass, or if its mod needs or wants the other. `subject` names the patched thing.
   */
  warnOfConflicts(subject: string, mods: ModsById): void {
    for (const winner of this.current()) {
      if (winner.pass === "plain") continue;
      const { needs = [], wants = [] } = mods.get(winner.mod)?.manifest ?? {};
      const isRival = ({ mod, pass }: Item) =>
        pass === winner.pass && mod !== winner.mod && ![...needs, ...wants].some(({ id }) => id === mod);
      const rivals = this.historyOf(winner.field).filter(isRival);
      for (const loser of new Map(rivals.map((rival) => [rival.mod, rival])).values()) {
        const isSameField = loser.field === winner.field;
        if (isSameField && isDeepStrictEqual(loser.value, winner.value)) continue;
        const { file, line } = placeOf(loser);
        const lost = `the ${isSameField ? "value" : loser.field} that ${loser.mod} sets at ${file}:${line}`;
        winner.node.report({
          severity: "warning",
          code: "patch-conflict",
          message: `${winner.mod} sets ${winner.field} of ${subject}, and overrides ${lost}`,
          hint: `enable only one of them; or, if this is meant, add "${loser.mod}" = "*" below [wants] of ${winner.mod}`,
        });
      }
    }
  }
}
