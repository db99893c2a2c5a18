import { getNodeValue, type Node, parseTree } from "jsonc-parser";
import { isRecord } from "../../../../sdk/checks.ts";
import { findRenames } from "./find-renames.ts";

/**
 * The JSON `text`, changed as little as will make it read as `map`. What stays keeps its place, spelling and line
 * endings; what is new goes last in its object and is laid out like its neighbour. `text` is valid JSON, or "" for a new
 * file. One pass does it, however much has changed.
 *
 * @example
 * const map = JSON.parse(text);
 * editMapText(text, { ...map, props: { ...map.props, lamp } });
 */
export function editMapText(text: string, map: Readonly<Record<string, unknown>>): string {
  if (text === "") return editMapText("{}\n", map);
  const root = parseTree(text);
  if (!root) throw new SyntaxError("The map's text is not JSON.");
  const style: Style = {
    text,
    newline: /\r\n?|\n/.exec(text)?.[0] ?? "\n",
    step: /[\r\n]([ \t]+)"/.exec(text)?.[1] ?? "  ",
    space: /^\s*\{"[^"]*":\S/.test(text) ? "" : " ",
  };
  return text.slice(0, root.offset) + rewrite(root, map, { indent: "", depth: 0 }, style) + text.slice(endOf(root));
}

interface Style {
  readonly text: string;
  readonly newline: string;
  /** One level of indentation. */
  readonly step: string;
  /** After a comma or a colon; a minified file has none. */
  readonly space: string;
}

interface Place {
  /** The indentation of the value's line, or null if the value shares a line with its neighbours. */
  readonly indent: string | null;
  readonly depth: number;
}

/** An entry or an item of the result. `from` is its index in the text, if it is there. */
interface Member {
  readonly key?: string;
  readonly value: unknown;
  readonly from?: number | undefined;
}

function rewrite(node: Node, value: unknown, place: Place, style: Style): string {
  const { text } = style;
  const children = node.children ?? [];
  const [first, last] = [children[0], children.at(-1)];
  const members = membersOf(node, value);
  if (!members?.length || !first || !last) {
    return isSame(node, value) ? text.slice(node.offset, endOf(node)) : write(value, place, false, style);
  }
  const lead = text.slice(node.offset + 1, first.offset);
  const gapBefore = (index: number) => text.slice(endOf(children[index - 1] as Node), children[index]?.offset);
  const gap = children.length > 1 ? gapBefore(children.length - 1) : `,${lead || style.space}`;
  const inner = { indent: /[\r\n]([ \t]*)$/.exec(gap)?.[1] ?? null, depth: place.depth + 1 };
  const neighbour = contentOf(last);
  const isSpread = neighbour.type === "object" && /[\r\n]/.test(text.slice(neighbour.offset, endOf(neighbour)));
  const parts = members.map(({ key, value, from = -1 }, index) => {
    const before = index === 0 ? lead : from > 0 ? gapBefore(from) : gap;
    const child = children[from];
    if (!child) return before + labelOf(key, style) + write(value, inner, isSpread && inner.depth > 1, style);
    const old = contentOf(child);
    const isRenamed = key !== keyOf(child);
    const kept = text.slice(isRenamed ? endOf(child.children?.[0] as Node) : child.offset, old.offset);
    const label = isRenamed ? JSON.stringify(key) + kept : kept;
    return before + label + rewrite(old, value, inner, style);
  });
  return text[node.offset] + parts.join("") + text.slice(endOf(last), endOf(node));
}

function membersOf({ type, children = [] }: Node, value: unknown): Member[] | undefined {
  if (type === "array" && Array.isArray(value)) return matchItems(children, value);
  return type === "object" && isRecord(value) ? matchEntries(children, value) : undefined;
}

/** Pairs new items with old ones. It assumes that the list grew or shrank in one place, and matches from both ends. */
function matchItems(children: readonly Node[], items: readonly unknown[]): Member[] {
  const growth = items.length - children.length;
  const shared = Math.min(items.length, children.length);
  let start = growth === 0 ? shared : 0;
  while (start < shared && isSame(children[start] as Node, items[start])) start++;
  return items.map((value, index) => {
    const from = index < start ? index : index - growth;
    return { value, from: index < start || from >= start ? from : undefined };
  });
}

/** An entry that was renamed keeps its place. */
function matchEntries(children: readonly Node[], object: Readonly<Record<string, unknown>>): Member[] {
  const known = new Set(children.map(keyOf));
  const added = new Map(entriesOf(object).filter(([key]) => !known.has(key)));
  const stays = (key: string) => Object.hasOwn(object, key) && object[key] !== undefined;
  const gone = added.size > 0 ? children.filter((child) => !stays(keyOf(child) as string)) : [];
  const names = findRenames(
    new Map(gone.map((child) => [keyOf(child) as string, getNodeValue(contentOf(child))])),
    added,
  );
  const kept = children.flatMap((child, from): Member[] => {
    const key = names.get(keyOf(child) as string) ?? (keyOf(child) as string);
    added.delete(key);
    return stays(key) ? [{ key, value: object[key], from }] : [];
  });
  return [...kept, ...[...added].map(([key, value]) => ({ key, value }))];
}

function isSame(node: Node, value: unknown): boolean {
  const { type, children = [] } = node;
  if (type === "array") {
    return Array.isArray(value) && value.length === children.length && children.every((n, i) => isSame(n, value[i]));
  }
  if (type !== "object") return node.value === value;
  if (!isRecord(value) || entriesOf(value).length !== children.length) return false;
  return children.every((child) => isSame(contentOf(child), value[keyOf(child) as string]));
}

/** Formats a new value. The map, its direct children and any object that `isSpread` get a line for each member. */
function write(value: unknown, { indent, depth }: Place, isSpread: boolean, style: Style): string {
  const isList = Array.isArray(value);
  if (!isList && !isRecord(value)) return JSON.stringify(value ?? null);
  const entries = isList ? value.map((item) => [undefined, item] as const) : entriesOf(value);
  const [open, close] = isList ? "[]" : "{}";
  if (entries.length === 0) return `${open}${close}`;
  const hasLines = indent !== null && (depth <= 1 || (isSpread && !isList));
  const inner = { indent: hasLines ? indent + style.step : null, depth: depth + 1 };
  const parts = entries.map(([key, item]) => labelOf(key, style) + write(item, inner, isSpread, style));
  const padding = isList ? "" : style.space;
  if (!hasLines) return open + padding + parts.join(`,${style.space}`) + padding + close;
  const lead = style.newline + inner.indent;
  return open + lead + parts.join(`,${lead}`) + style.newline + indent + close;
}

function labelOf(key: string | undefined, { space }: Style): string {
  return key === undefined ? "" : `${JSON.stringify(key)}:${space}`;
}

function entriesOf(object: Readonly<Record<string, unknown>>): [string, unknown][] {
  return Object.entries(object).filter(([, value]) => value !== undefined);
}

function keyOf(node: Node): string | undefined {
  return node.type === "property" ? node.children?.[0]?.value : undefined;
}

function contentOf(node: Node): Node {
  return (node.type === "property" && node.children?.[1]) || node;
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
