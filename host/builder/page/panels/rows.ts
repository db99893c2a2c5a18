// What the inspector shows of an item, or of the map itself.

import { isRecord } from "../../../../sdk/checks.ts";
import type { MapObjectField } from "../../../../sdk/map-objects/controls.ts";
import { MAP_LIMITS } from "../../../features/maps/file/map-limits.ts";
import { succeeds } from "../../../runtime/attempt.ts";
import type { Editor } from "../editor.ts";
import { TURN_STEP, tidy } from "../model/geometry.ts";
import { type Item, type MapValue, newSeed, patched, pointOf, withName } from "../model/items.ts";
import { resized } from "../model/resize.ts";
import * as controls from "./controls.ts";

export interface InspectorRow {
  readonly label: string;
  readonly control: controls.Control;
  read(): unknown;
  /** Small buttons for the row. Only the first whose `shows` is true is shown. */
  readonly extras?: readonly { readonly glyph: string; readonly title: string; shows(): boolean; act(): void }[];
}

const SIZES = { min: 0.001, max: MAP_LIMITS.reach } as const;
const PLACES = { min: -MAP_LIMITS.reach, max: MAP_LIMITS.reach } as const;

export function placementRows(editor: Editor, item: Item): InspectorRow[] {
  const [{ selection }, { kind, group }] = [editor, item];
  const now = () => editor.items.get(selection.id ?? "") ?? item;
  const setter = (key: string) => (value: unknown, isFinal: boolean) =>
    editor.change(selection.id, () => ({ [key]: value }), isFinal);
  const vector = (
    key: "position" | "end" | "size" | "scale",
    names: string[],
    bounds: controls.NumberOptions,
  ): InspectorRow => ({
    label: key,
    control: controls.vectorControl(names, bounds, setter(key)),
    read: () => now()[key],
  });
  const place = (key: "position" | "end"): InspectorRow => {
    const isHeld = item[key]?.length === 3;
    const act = () => {
      const [x, z] = pointOf(now()[key] ?? []);
      setter(key)(isHeld ? [x, z] : [x, tidy(editor.ground?.heightAt(x, z) ?? 0), z], true);
    };
    const title = isHeld ? `Put the ${key} on the ground` : `Hold the ${key} at a height`;
    const extra = { glyph: isHeld ? "↓" : "↑", title, shows: () => true, act };
    return { ...vector(key, isHeld ? ["x", "y", "z"] : ["x", "z"], PLACES), extras: [extra] };
  };
  const rename = (name: string): string | undefined => {
    if (name === now().key) return undefined;
    if (name === "" || editor.items.has(`${group}/${name}`)) return "Give it a name that no other has.";
    editor.draft.commitInPlace(withName(editor.draft.map, now(), name));
    selection.id = `${group}/${name}`;
    return undefined;
  };
  const turn = controls.dialControl({ step: TURN_STEP }, (yaw, isFinal) => setter("yaw")(yaw || undefined, isFinal));
  const factor = controls.numberControl({ ...SIZES, slides: false }, setter("scale"));
  const seed = controls.numberControl({ integer: true }, setter("seed"));
  const reseed = { glyph: "⟳", title: "New seed", shows: () => true, act: () => setter("seed")(newSeed(), true) };
  const name = controls.textControl(rename, { maxLength: MAP_LIMITS.nameLength });
  return [
    group !== "spawns" && { label: "name", control: name, read: () => now().key },
    place("position"),
    kind.placement === "line" && place("end"),
    kind.kind === "box"
      ? vector("size", ["width", "height", "depth"], SIZES)
      : kind.placement === "rectangle" && vector("size", ["width", "depth"], SIZES),
    kind.rotates && { label: "yaw", control: turn, read: () => now().yaw },
    kind.scales &&
      (Array.isArray(item.entry.scale)
        ? vector("scale", ["x", "y", "z"], SIZES)
        : { label: "scale", control: factor, read: () => now().scale[0] }),
    kind.form === "object" && { label: "seed", control: seed, read: () => now().entry.seed, extras: [reseed] },
    ...refusedKeys(item).map((key): InspectorRow => {
      const control = controlOf({ key, control: "json", nullable: false }, setter(key));
      const remove = { glyph: "×", title: `Remove ${key}`, shows: () => true, act: () => setter(key)(undefined, true) };
      return { label: key, control, read: () => now().entry[key], extras: [remove] };
    }),
  ].filter((row) => row !== false);
}

/** The keys that an entry has and its kind does not take. They get rows, so that they can be removed. */
export function refusedKeys({ kind, entry, group }: Item): string[] {
  const taken = [
    "position",
    ...(group === "props" ? ["kind", "fields"] : []),
    kind.rotates && "yaw",
    kind.scales && "scale",
    kind.form === "object" && "seed",
    kind.placement === "line" && "end",
    (kind.placement === "rectangle" || kind.kind === "box") && "size",
    ...(kind.form === "shape" ? kind.fields.map(({ key }) => key) : []),
  ];
  return Object.keys(entry).filter((key) => !taken.includes(key));
}

/** Its kind's fields, and then any that the entry has and the kind has not, so that those can be removed. */
export function fieldRows(editor: Editor, item: Item): InspectorRow[] {
  const [{ selection }, { kind }] = [editor, item];
  const fieldsOf = ({ entry }: Item): MapValue =>
    kind.form === "shape" ? entry : isRecord(entry.fields) ? entry.fields : {};
  const unknownKeys = Object.keys(kind.form === "shape" ? {} : fieldsOf(item))
    .filter((key) => !kind.fields.some((field) => field.key === key))
    .map((key): MapObjectField => ({ key, control: "json", nullable: false }));
  return [...kind.fields, ...unknownKeys].map((field) => {
    const { key } = field;
    const written = () => new Map(Object.entries(fieldsOf(editor.items.get(selection.id ?? "") ?? item))).get(key);
    const set = (value: unknown, isFinal: boolean) => {
      const changes = (now: Item) => {
        const fields = patched(fieldsOf(now), { [key]: value });
        return kind.form === "shape" ? { [key]: value } : { fields: Object.keys(fields).length ? fields : undefined };
      };
      editor.change(selection.id, changes, isFinal);
    };
    return {
      label: key,
      control: controlOf(field, set),
      read: () => (written() === undefined ? field.default : written()),
      extras: [
        { glyph: "↺", title: `Reset ${key}`, shows: () => written() !== undefined, act: () => set(undefined, true) },
        {
          glyph: "∅",
          title: `Leave ${key} empty`,
          shows: () => field.nullable && field.default !== null,
          act: () => set(null, true),
        },
      ],
    };
  });
}

export function mapRows({ draft }: Editor): InspectorRow[] {
  const set = (key: string, value: unknown) => draft.commit(patched(draft.map, { [key]: value }));
  const number = (key: string, label: string, options: controls.NumberOptions, read: () => unknown): InspectorRow => {
    const control = controls.numberControl({ ...options, slides: false }, (value) => set(key, value));
    return { label, control, read };
  };
  const metres = (key: "cellSize" | "levelHeight", label: string) =>
    number(key, label, { min: MAP_LIMITS[key].least, max: MAP_LIMITS[key].most }, () => draft.terrain?.grid[key]);
  const resize = ([columns = 1, rows = 1]: number[]) => {
    // The cell limit reduces the side that was typed, and never the other.
    const fit = (side: number, other: number) => Math.min(side, Math.floor(MAP_LIMITS.cells / other));
    const isAcross = rows === draft.terrain?.grid.rows;
    draft.commit(isAcross ? resized(draft, fit(columns, rows), rows) : resized(draft, columns, fit(rows, columns)));
  };
  const cells = {
    label: "cells",
    control: controls.vectorControl(
      ["across", "down"],
      { min: 1, max: MAP_LIMITS.cellsPerSide, integer: true },
      resize,
    ),
    read: () => [draft.terrain?.grid.columns, draft.terrain?.grid.rows],
  };
  const description = controls.textControl((text) => void set("description", text || undefined), { isLong: true });
  return [
    { label: "description", control: description, read: () => draft.map.description },
    number("seed", "seed", { integer: true }, () => draft.map.seed ?? 0),
    ...(draft.terrain ? [cells, metres("cellSize", "cell size"), metres("levelHeight", "level height")] : []),
  ];
}

function controlOf(field: MapObjectField, set: controls.Setter<unknown>): controls.Control {
  switch (field.control) {
    case "number":
      return controls.numberControl(field, set);
    case "angle":
      return controls.dialControl({ min: field.minRadians, max: field.maxRadians, step: field.stepRadians }, set);
    case "select":
      return controls.selectControl(field.nullable ? [null, ...field.options] : field.options, set);
    case "toggle":
      return controls.toggleControl(set);
    case "color":
      return controls.colorControl(set);
    case "text":
      return controls.textControl((text) => void set(text, true), { maxLength: field.maxLength ?? 1e6 });
    case "lines":
      return controls.textControl((text) => void set(text ? text.split("\n") : [], true), {
        isLong: true,
        write: (lines) => [lines].flat().join("\n"),
      });
    case "json":
      return controls.textControl(
        (text) => {
          if (succeeds(() => set(JSON.parse(text), true))) return undefined;
          return 'Write JSON, such as [1, 2] or { "a": 1 }.';
        },
        { isLong: true, write: (value) => JSON.stringify(value) ?? "" },
      );
  }
}
