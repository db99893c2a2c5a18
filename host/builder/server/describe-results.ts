import { findNodeAtOffset, getNodePath, parseTree } from "jsonc-parser";
import type { ViewItem } from "../../content/props.ts";
import type { MapCheck } from "../../features/maps/load/check-map.ts";
import type { MapPreview } from "../../features/maps/load/preview-map.ts";
import { type Diagnostic, isError } from "../../formats/diagnostic.ts";
import { counted } from "../../formats/wording.ts";
import type { CheckResult, ItemLook, MapProblem, Preview } from "../protocol.ts";
import { hexOf } from "./list-kinds.ts";

const AT_REST = { offset: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] } as const;
const UNSEEN_COLOR = "#7fd4ff55";

/** What the page needs of a preview. Shapes and archetypes get views too, so that it draws all props in one way. */
export function describePreview(preview: MapPreview, text: string): Preview {
  const { props, scenes, map, file, diagnostics, views: viewing } = preview;
  const views = [...(viewing?.views ?? [])];
  const viewOf = new Map(viewing?.props);
  const plainViews = new Map<string, number>();
  const looks = props.map(({ key, bounds, archetype: { form, visible } }): [string, ItemLook] => {
    let view = viewOf.get(key);
    if (view === undefined) {
      const items: ViewItem[] = [];
      if (form.kind === "scene") items.push({ ...AT_REST, kind: "scene", hash: scenes[form.scene]?.hash ?? "" });
      if (form.kind === "shape") {
        const color = visible ? hexOf(form.color) : UNSEEN_COLOR;
        items.push({ ...AT_REST, kind: "shape", shape: form.shape, color, glow: false });
      }
      view = plainViews.get(JSON.stringify(items)) ?? views.push(items) - 1;
      plainViews.set(JSON.stringify(items), view);
    }
    return [`props/${key}`, { bounds, view, isCentred: form.kind === "shape" }];
  });
  const ofViews = (viewing?.warnings ?? []).map(
    ({ mod, message }): MapProblem => ({
      severity: "warning",
      message,
      hint: `see ${mod}'s script`,
      item: null,
      at: null,
    }),
  );
  const ground = (map?.ground.kind === "scene" && scenes[map.ground.scene]?.hash) || null;
  const drawn = new Set([ground, ...views.flat().map((item) => item.kind === "scene" && item.hash)]);
  return {
    ...{ looks, views, ground, problems: [...locateProblems(diagnostics, file, text), ...ofViews] },
    scenes: scenes.filter(({ hash }) => drawn.has(hash)).map(({ hash, references }) => ({ hash, references })),
  };
}

/** The faults of the map's `file`, each with the item that it lies in; then other files' errors, but no other map's. */
export function locateProblems(diagnostics: readonly Diagnostic[], file: string, text: string): MapProblem[] {
  const own = diagnostics.filter((each) => each.file === file);
  const others = diagnostics.filter((each) => isError(each) && !/\/maps\/[^/]+\.json$/.test(each.file));
  const tree = own.length > 0 ? parseTree(text) : undefined;
  const lineStarts = tree ? [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)] : [];
  const itemOf = ({ line, column }: Diagnostic): string | null => {
    const node = tree && findNodeAtOffset(tree, (lineStarts[line - 1] ?? 0) + column - 1);
    const [group, key] = node ? getNodePath(node) : [];
    return key !== undefined && ["props", "spawns", "markers"].includes(String(group)) ? `${group}/${key}` : null;
  };
  return [...own, ...others].map((each) => {
    const { severity, message, hint } = each;
    if (each.file === file) return { severity, message, hint, item: itemOf(each), at: null };
    return { severity, message: `${each.file}:${each.line}: ${message}`, hint, item: null, at: null };
  });
}

/** The ready-to-play check's result, with each failure tied to its item and its spot. */
export function describeCheck({ readiness, diagnostics, file }: MapCheck, text: string): CheckResult {
  if (!readiness) return { summary: "The map cannot be checked.", problems: locateProblems(diagnostics, file, text) };
  const { failures, objects } = readiness;
  const problems = failures.map(({ message, hint, prop, spawns: [spawn], position: [x, , z] }): MapProblem => {
    return { severity: "error", message, hint, item: prop === null ? `spawns/${spawn}` : `props/${prop}`, at: [x, z] };
  });
  const count = failures.length;
  if (count > 0) return { summary: `No: ${counted(count, "place")} to mend.`, problems };
  const walks = objects > 0 ? `, and can walk to ${objects === 1 ? "the object" : `all ${objects} objects`}` : "";
  return { summary: `Yes: players have room at every spawn point${walks}.`, problems };
}
