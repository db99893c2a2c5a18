import { checkColor, checkKeys, checkList, checkNumber, checkOneOf, checkText, describe, isRecord } from "./checks.ts";
import type { ImagePath } from "./declarations.ts";
import { checkField, checkForm, type Field, type FormItem, isField } from "./forms.ts";
import { checkSize } from "./json.ts";
import { MAX_UI_VIEW_KB } from "./rules.ts";

/**
 * One element of a HUD or a panel. Text is always shown as text, never as markup.
 *
 * @example
 * const items: UiItem[] = [{ text: "Castle" }, { bar: 0.8, color: "#e33" }, { button: "repair", label: "Repair" }];
 */
export type UiItem =
  | { readonly text: string; readonly size?: "small" | "normal" | "large" | "huge"; readonly color?: string }
  /** A file that mod.toml lists in `[declares] images`; `width` is in pixels. */
  | { readonly image: ImagePath; readonly width?: number }
  /** How full the bar is, from 0 to 1. */
  | { readonly bar: number; readonly label?: string; readonly color?: string }
  /** `button` is the id that `on_ui` reports. */
  | { readonly button: string; readonly label: string; readonly disabled?: boolean }
  | FormItem
  | { readonly row: readonly UiItem[] }
  | { readonly column: readonly UiItem[] };

const ANCHORS = [
  "top-left",
  "top",
  "top-right",
  "left",
  "center",
  "right",
  "bottom-left",
  "bottom",
  "bottom-right",
] as const;

/**
 * A display that stays on a player's screen while they play.
 *
 * @example
 * player.showHud("score", { anchor: "top", items: [{ text: "3 : 1", size: "large" }] });
 */
export interface Hud {
  /** Defaults to "top-left". */
  readonly anchor?: (typeof ANCHORS)[number];
  readonly items: readonly UiItem[];
}

/**
 * A window that frees the mouse until the player closes it or the mod hides it.
 *
 * @example
 * player.showPanel("shop", { title: "Shop", items: [{ button: "sword", label: "A sword: 10 gold" }] });
 */
export interface Panel {
  readonly title: string;
  readonly items: readonly UiItem[];
}

/** A HUD or a panel as it travels, checked. */
export type UiView = ({ readonly kind: "hud" } & Required<Hud>) | ({ readonly kind: "panel" } & Panel);

const MAX_ITEMS = 200;
const MAX_DEPTH = 6;
const MAX_TEXT = 500;

/** Returns a copy that holds only what was checked. `checkImage` returns an image's path as it is served. */
export function checkUiView(kind: unknown, view: unknown, checkImage: (path: unknown) => string): UiView {
  let count = 0;

  function items(list: unknown, depth: number): UiItem[] {
    if (depth > MAX_DEPTH) throw new RangeError(`rows and columns can nest ${MAX_DEPTH} deep; flatten this one`);
    return checkList(list, "items", MAX_ITEMS).map((entry) => {
      if (++count > MAX_ITEMS) throw new RangeError(`a HUD or panel holds at most ${MAX_ITEMS} items; split it up`);
      return item(entry, depth);
    });
  }

  function item(entry: unknown, depth: number): UiItem {
    const has = (key: string): boolean => isRecord(entry) && key in entry;
    if (has("text")) {
      const { text, size, color } = checkKeys(entry, "a text item", ["text", "size", "color"]);
      const sizes = ["small", "normal", "large", "huge"] as const;
      return {
        text: checkText(text, "text", MAX_TEXT),
        size: checkOneOf(size ?? "normal", "size", sizes),
        ...tint(color),
      };
    }
    if (has("image")) {
      const { image, width } = checkKeys(entry, "an image item", ["image", "width"]);
      return { image: checkImage(image), width: checkNumber(width ?? 48, "width", 1, 512) };
    }
    if (has("bar")) {
      const { bar, label, color } = checkKeys(entry, "a bar item", ["bar", "label", "color"]);
      const full = Math.min(1, Math.max(0, checkNumber(bar, "bar", -Infinity, Infinity)));
      return { bar: full, label: checkText(label ?? "", "label", MAX_TEXT), ...tint(color) };
    }
    if (has("button")) {
      const { button, label, disabled } = checkKeys(entry, "a button item", ["button", "label", "disabled"]);
      return {
        button: checkText(button, "button", 64),
        label: checkText(label, "label", MAX_TEXT),
        disabled: !!disabled,
      };
    }
    if (isField(entry)) {
      if (kind !== "panel")
        throw new TypeError("a HUD cannot have an input, slider, select or checkbox; use showPanel()");
      return checkField(entry);
    }
    if (has("row")) return { row: items(checkKeys(entry, "a row", ["row"]).row, depth + 1) };
    if (has("column")) return { column: items(checkKeys(entry, "a column", ["column"]).column, depth + 1) };
    throw new TypeError(
      `an item needs one of the keys text, image, bar, button, row or column, or in a panel input, slider, select or checkbox, not ${describe(entry)}`,
    );
  }

  let checked: UiView;
  if (kind === "panel") {
    const panel = checkKeys(view, "a panel", ["title", "items"]);
    checked = { kind, title: checkText(panel.title, "title", MAX_TEXT), items: items(panel.items, 1) };
    const fields = fieldsOf(checked.items);
    checkForm(fields);
    if (fields.some(({ disabled }) => !disabled) && !leavesOf(checked.items).some((each) => "button" in each))
      throw new TypeError('a form is sent by a button, and this one has none; add { button: "done", label: "Done" }');
  } else {
    const hud = checkKeys(view, "a HUD", ["anchor", "items"]);
    checked = {
      kind: "hud",
      anchor: checkOneOf(hud.anchor ?? "top-left", "anchor", ANCHORS),
      items: items(hud.items, 1),
    };
  }
  checkSize(JSON.stringify(checked), "this view", MAX_UI_VIEW_KB, "show less at once");
  return checked;
}

/** Whether a player could have clicked this button. */
export function hasButton(items: readonly UiItem[], id: string): boolean {
  return leavesOf(items).some((item) => "button" in item && item.button === id && !item.disabled);
}

/** The fields among checked items, in order. */
export function fieldsOf(items: readonly UiItem[]): Field[] {
  return leavesOf(items).filter(isField);
}

function leavesOf(items: readonly UiItem[]): UiItem[] {
  return items.flatMap((item) =>
    "row" in item ? leavesOf(item.row) : "column" in item ? leavesOf(item.column) : item,
  );
}

function tint(color: unknown): { color?: string } {
  return color === undefined ? {} : { color: checkColor(color) };
}
