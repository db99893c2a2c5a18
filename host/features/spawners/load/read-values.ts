import { TICKS_PER_SECOND } from "../../../../sdk/abi.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import { unwrap } from "../../../formats/ron/ron-value.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import { DATA_LIMITS } from "./data-limits.ts";
import type { DataNode, Links } from "./data-node.ts";

const I32 = 2 ** 31;
const LARGEST_F32 = 3.4028235e38;
const TICKS_PER_UNIT: Readonly<Record<string, number>> = {
  t: 1,
  ms: TICKS_PER_SECOND / 1000,
  s: TICKS_PER_SECOND,
  m: TICKS_PER_SECOND * 60,
  h: TICKS_PER_SECOND * 3600,
};
const DURATION = /^ *(\d+(?:\.\d+)?|\.\d+) *(ms|[tsmh]) *$/;
const DURATION_HINT = 'write a whole number of ticks, or text such as "500ms", "4s", "2m", "1h" or "160t"';
const POLICIES = ["Ambient", "Encounter", "Persistent"];

/** Reads a duration in ticks, rounded to the nearest. A duration above zero is at least one tick. */
export function readDuration(node: DataNode, least: number): number | undefined {
  const { value } = node;
  let ticks: number;
  if (value.kind === "integer") ticks = Number(value.value);
  else {
    const [, amount, unit = ""] = (value.kind === "string" && DURATION.exec(value.value)) || [];
    const exact = Number(amount) * (TICKS_PER_UNIT[unit] ?? Number.NaN);
    if (Number.isNaN(exact) || (unit === "t" && exact % 1 > 0)) return node.refuse("a duration", DURATION_HINT);
    ticks = exact > 0 ? Math.max(1, Math.round(exact)) : 0;
  }
  if (ticks >= least && ticks <= DATA_LIMITS.durationTicks) return ticks;
  return node.refuse(`from ${least} to ${DATA_LIMITS.durationTicks} ticks`, DURATION_HINT);
}

export function readCorner(node: DataNode): Vec3 | undefined {
  const { value } = node;
  if (value.kind !== "tuple" || value.name !== null || value.items.length !== 3) {
    return node.refuse("(x, y, z)", "write three whole numbers in parentheses, like (-8, 0, 8)");
  }
  const [x, y, z] = value.items.map((item, axis) =>
    node.inner(item, `the ${"xyz"[axis]} of ${node.subject}`).whole(-I32, I32 - 1),
  );
  return x === undefined || y === undefined || z === undefined ? undefined : [x, y, z];
}

export function readDistance(node: DataNode): number | undefined {
  const { value } = node;
  const blocks = value.kind === "integer" || value.kind === "float" ? Number(value.value) : Number.NaN;
  if (blocks >= 0 && blocks <= LARGEST_F32) return blocks;
  return node.refuse("a finite number that is not negative", "write a distance in blocks, like 24.0");
}

export function readBool(node: DataNode): boolean | undefined {
  const { value } = node;
  return value.kind === "bool" ? value.value : node.refuse("true or false", "write it in lower case, with no quotes");
}

export function readPolicy(node: DataNode): "Ambient" | undefined {
  const name = node.value.kind === "name" ? node.value.name : "";
  if (name === "Ambient") return name;
  if (!POLICIES.includes(name)) return node.refuse("Ambient", "write Ambient, with no quotes, or leave the field out");
  return node.report({
    code: "unavailable-policy",
    message: `the policy ${name} is not available`,
    hint: "write Ambient; for a creature that is saved, spawn it from a script",
  });
}

/** Reads a spawner's `source`, and returns the keys of its rules. */
export function readSource(node: DataNode, links: Links): string[] | undefined {
  const list = unwrap(node.value, "Rules");
  const example = 'write it like Rules(["mod:spawn/boar"])';
  if (list?.kind !== "list") {
    return node.refuse(
      "Rules([..])",
      node.name === "Rules" ? example : didYouMean(node.name ?? "", ["Rules"], example),
    );
  }
  if (list.items.length === 0)
    return node.refuse("at least one rule", `${example}, or turn it off with enabled: false`);
  if (list.items.length > DATA_LIMITS.rulesPerSpawner) {
    return node.refuse(`at most ${DATA_LIMITS.rulesPerSpawner} rules`, "share them among several spawners");
  }
  const keys = new Set<string | undefined>();
  for (const item of list.items) {
    const rule = node.inner(item, "a rule's key");
    const key = links.entry("rule", rule);
    if (key !== undefined && keys.has(key)) {
      rule.warn("no-effect", "this rule is listed twice, and counts once", "to make it more likely, raise its weight");
    }
    keys.add(key);
  }
  return keys.has(undefined) ? undefined : ([...keys] as string[]);
}
