import { randomInt } from "node:crypto";
import { isRecord } from "../../../../sdk/checks.ts";
import type { Loader } from "../../../content/loading/load-step.ts";
import type { JobRefusal, LoadRequest } from "../../../content/loading/request.ts";
import { promoteDependencyWarnings } from "../../../content/order/loadable-mods.ts";
import { withLf } from "../../../formats/decode-text.ts";
import { type Diagnostic, diagnoseFile, isError } from "../../../formats/diagnostic.ts";
import { type JsonNode, parseJsonDocument } from "../../../formats/json-node.ts";
import { quote } from "../../../formats/wording.ts";
import { editMapText } from "../file/edit-map-text.ts";
import type { PropEntry } from "../file/map-file.ts";
import { readProps } from "../file/read-entries.ts";
import { readStoredMap } from "../file/stored-map.ts";
import { diagnosticsOfMap, refuseWithoutMap } from "./check-map.ts";
import { loadProps } from "./load-props.ts";
import { mapsState } from "./maps-state.ts";

const SEEDS = 2 ** 31;
const EXAMPLE = 'write { "lamp": { "kind": "lamppost", "position": [0, 0] } }';

export interface PlaceRequest extends LoadRequest {
  /** JSON, as `decodeText` gives it. */
  readonly props: string;
  /** What diagnostics call that JSON. */
  readonly source: string;
}

/** What to write, with `writeStoredMap`. */
export interface PlacedProps {
  readonly name: string;
  readonly file: string;
  readonly text: string;
  /** Of the file that `text` was made from. */
  readonly revision: string | null;
  readonly placed: readonly { readonly name: string; readonly kind: string; readonly seed: number }[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Returns the chosen map's text with the props added, if the result builds without error. It writes nothing. */
export async function placeProps(
  { props, source, ...request }: PlaceRequest,
  loader: Loader,
): Promise<PlacedProps | JobRefusal> {
  const input = unwrap(parseJsonDocument(source, props));
  const { diagnostics } = input.document;
  const entries = readInput(input).map((entry) => ({ ...entry, seed: randomInt(SEEDS) }));
  if (entries.length === 0) return { diagnostics };

  const before = await loader.load(request);
  const { chosen, kinds, notAMap } = before.state.get(mapsState);
  if (!chosen) return refuseWithoutMap(notAMap ? [notAMap] : before.diagnostics);
  const { map, content, rules, unneeded } = chosen;
  const { name, path: file } = map;
  if (map.file.node.document.hasErrors) return { diagnostics: diagnosticsOfMap(file, before.diagnostics) };
  for (const { name, node } of entries) {
    if (map.file.node.child("props").child(name).value === undefined) continue;
    const message = `the map has a prop ${quote(name)} already`;
    node.report({ code: "duplicate-key", message, hint: "give the new one another name" }, "key");
  }
  // Built as a map of their own on the same ground, so that their faults point into the user's JSON.
  const draft = { ...map, file: { ...map.file, node: input, props: entries } };
  await loadProps([draft], content, kinds, rules, loader.monitor);
  unneeded.warnOfProps(entries);
  const inOrder = promoteDependencyWarnings(diagnostics).sort((a, b) => a.line - b.line || a.column - b.column);
  if (inOrder.some(isError)) return { diagnostics: diagnosticsOfMap(source, [...before.diagnostics, ...inOrder]) };

  const stored = readStoredMap(file);
  if ("code" in stored) return { diagnostics: [diagnoseFile(file, stored)] };
  const old = map.file.node.value as { readonly props?: object };
  if (JSON.stringify(parseJsonDocument(file, stored.text).value) !== JSON.stringify(old)) {
    const message = "the map changed on disk while the props were checked, so nothing was written";
    return { diagnostics: [diagnoseFile(file, { code: "changed-on-disk", message, hint: "place them again" })] };
  }
  const added = Object.fromEntries(entries.map(({ name, node, seed }) => [name, { ...(node.value as object), seed }]));
  const text = editMapText(stored.text, { ...old, props: { ...old.props, ...added } });

  // A map's limits can be checked only on the whole map.
  const after = await loader.load({ ...request, mapText: withLf(text) });
  const whole = after.state.get(mapsState).chosen;
  if (!whole) return refuseWithoutMap(after.diagnostics);
  const faults = whole.map.file.node.document.diagnostics.filter(isError);
  if (faults.length > 0) {
    return {
      diagnostics: faults.map((fault) =>
        diagnoseFile(source, { ...fault, message: `with these props, ${fault.message}` }),
      ),
    };
  }
  const placed = entries.map(({ name, kind, seed }) => ({ name, kind, seed }));
  return { name, file, text, revision: stored.revision, placed, diagnostics };
}

/** Accepts `{ "props": { … } }` as well as its contents, since people copy both out of a map. */
function unwrap(top: JsonNode): JsonNode {
  const inner = top.child("props");
  const isWrapped = isRecord(inner.value) && typeof inner.child("kind").value !== "string";
  return isWrapped && Object.keys(top.value as object).length === 1 ? inner : top;
}

/** Empty only when a fault was reported. */
function readInput(node: JsonNode): PropEntry[] {
  if (node.value === undefined) return [];
  if (!isRecord(node.value)) return node.refuse("an object of props by name", EXAMPLE) ?? [];
  const message =
    typeof node.child("kind").value === "string"
      ? "this prop has no name"
      : Object.keys(node.value).length === 0 && "there are no props to place";
  return message ? (node.report({ code: "bad-value", message, hint: EXAMPLE }) ?? []) : readProps(node);
}
