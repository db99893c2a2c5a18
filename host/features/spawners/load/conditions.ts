import { didYouMean } from "../../../formats/nearest.ts";
import { type RonField, type RonValue, unwrap } from "../../../formats/ron/ron-value.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import { FULL_SKY_LIGHT, type SpawnCondition } from "../population.ts";
import { DATA_LIMITS } from "./data-limits.ts";
import { type DataNode, fieldsOf, type Links } from "./data-node.ts";

export const ALWAYS: SpawnCondition = { kind: "all", of: [] };

const SURFACE_BLOCK = "manifold:surface_block";
const SKY_LIGHT = "manifold:sky_light";
const ATOMS = [SURFACE_BLOCK, SKY_LIGHT];
const FORMS: ReadonlyMap<string, string> = new Map([
  ["All", "All([a, b])"],
  ["Any", "Any([a, b])"],
  ["Not", "Not(a)"],
  ["Ext", `Ext(atom: "${SKY_LIGHT}", args: (at_least: 8))`],
]);
/** The names of the forms in other languages. By spelling alone, "And" would wrongly be corrected to "Any". */
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ["and", "All"],
  ["or", "Any"],
]);

/** The value of a rule's `conditions`. */
export function readConditions(top: DataNode, links: Links): SpawnCondition | undefined {
  let parts = 0;
  const read = (node: DataNode): SpawnCondition | undefined => {
    const wrapped = unwrap(node.value, "Condition");
    if (wrapped) return read(node.inner(wrapped));
    if (++parts > DATA_LIMITS.conditionParts) return undefined;
    const name = node.name ?? "";
    if (name === "Ext") return readAtom(node.inner(node.value, "Ext"), links);
    const inner = unwrap(node.value, name);
    if (name === "Not" && inner) {
      const of = read(node.inner(inner, "a condition"));
      return of && { kind: "not", of };
    }
    if ((name === "All" || name === "Any") && inner?.kind === "list") {
      const of = inner.items.map((item) => read(node.inner(item, "a condition")));
      return of.every((part) => part !== undefined) ? { kind: name === "All" ? "all" : "any", of } : undefined;
    }
    const form = FORMS.get(node.value.kind === "list" ? "All" : (SYNONYMS.get(name.toLowerCase()) ?? name));
    const hint = form ? `write ${form}` : didYouMean(name, FORMS.keys(), `write ${[...FORMS.values()].join(" or ")}`);
    return node.refuse("All([..]), Any([..]), Not(..) or Ext(..)", hint);
  };
  const condition = top.isNone ? ALWAYS : read(top);
  if (parts <= DATA_LIMITS.conditionParts) return condition;
  return top.refuse(`of at most ${DATA_LIMITS.conditionParts} parts`, "simplify it, or split the rule into several");
}

function readAtom(node: DataNode, links: Links): SpawnCondition | undefined {
  const fields = node.record("Ext", ["atom", "args"]);
  if (!fields) return undefined;
  const [atomNode, args] = [fields.get("atom"), fields.get("args")];
  if (!atomNode) return node.lacks("atom", quoteAll(ATOMS, "or"));
  const atom = atomNode.text(SKY_LIGHT);
  if (atom === undefined) return undefined;
  if (!ATOMS.includes(atom)) {
    const typed = atom.includes(":") ? atom : `manifold:${atom}`;
    const hint = didYouMean(typed, ATOMS, `the atoms are ${quoteAll(ATOMS, "and")}`);
    return atomNode.report({ code: "unknown-atom", message: `there is no atom ${quote(atom)}`, hint });
  }
  const example = atom === SKY_LIGHT ? "(at_least: 8)" : '(block: "greybox:grass")';
  if (!args) return node.lacks("args", example);
  const written = argumentsOf(args.value);
  if (!written) return args.refuse("a record", `write it like ${example}`);
  const owner = args.inner(args.value, atom);
  return atom === SKY_LIGHT ? readSkyLight(owner, written) : readSurfaceBlock(owner, written, links);
}

/** The fields of `args`. A map is accepted too, since a program that keeps the arguments untyped writes them as one. */
function argumentsOf(value: RonValue): readonly RonField[] | undefined {
  if (value.kind !== "map") return fieldsOf(value);
  const fields = value.entries.flatMap(([key, item]) =>
    key.kind === "string" ? { name: key.value, start: key.start, end: key.end, value: item } : [],
  );
  return new Set(fields.map(({ name }) => name)).size === value.entries.length ? fields : undefined;
}

function readSurfaceBlock(args: DataNode, written: readonly RonField[], links: Links): SpawnCondition | undefined {
  const node = args.fields(written, ["block"]).get("block");
  if (written.length === 0) return args.lacks("block", '"greybox:grass"');
  const block = node && links.block(node);
  return block === undefined ? undefined : { kind: "surface_block", block };
}

function readSkyLight(args: DataNode, written: readonly RonField[]): SpawnCondition | undefined {
  if (written.length === 0) return args.lacks("at_least", "8");
  const fields = args.fields(written, ["at_least", "at_most"]);
  const level = (node: DataNode | undefined, absent: number) => (node ? node.whole(0, FULL_SKY_LIGHT) : absent);
  const [atLeast, atMost] = [level(fields.get("at_least"), 0), level(fields.get("at_most"), FULL_SKY_LIGHT)];
  return atLeast === undefined || atMost === undefined ? undefined : { kind: "sky_light", atLeast, atMost };
}

/** One bit for each level of sky light. */
const ANY_LIGHT = 2 ** (FULL_SKY_LIGHT + 1) - 1;

/** Whether some block and some sky light meet the condition. `isThere` narrows the blocks that it names. */
export function canHold(condition: SpawnCondition, isThere: (block: string) => boolean = () => true): boolean {
  // A condition treats all blocks that it does not name alike, so null represents them all.
  const blocks = [null, ...new Set(blocksIn(condition).filter(isThere))];
  return blocks.some((block) => lightsThatHold(condition, block) !== 0);
}

export function blocksIn(condition: SpawnCondition): string[] {
  if (condition.kind === "surface_block") return [condition.block];
  return condition.kind === "sky_light" ? [] : [condition.of].flat().flatMap(blocksIn);
}

function lightsThatHold(condition: SpawnCondition, block: string | null): number {
  switch (condition.kind) {
    case "all":
      return condition.of.reduce((lights, part) => lights & lightsThatHold(part, block), ANY_LIGHT);
    case "any":
      return condition.of.reduce((lights, part) => lights | lightsThatHold(part, block), 0);
    case "not":
      return ANY_LIGHT ^ lightsThatHold(condition.of, block);
    case "surface_block":
      return condition.block === block ? ANY_LIGHT : 0;
    case "sky_light":
      return ((2 << condition.atMost) - 1) & ~((1 << condition.atLeast) - 1);
  }
}
