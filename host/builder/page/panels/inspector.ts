import { byId, element, setText } from "../../../page/dom.ts";
import type { Editor, Pane } from "../editor.ts";
import { labelOf } from "../model/items.ts";
import { iconOf } from "./palette.ts";
import { fieldRows, type InspectorRow, mapRows, placementRows, refusedKeys } from "./rows.ts";

/** The selected item's keys and fields, or else the map's. It is made anew only when its rows would differ. */
export function openInspector(editor: Editor): Pane {
  let layout = "";
  let shown = editor.selection;
  let updates: (() => void)[] = [];

  function draw({ label, control, read, extras }: InspectorRow): HTMLElement {
    const extra = () => extras?.find(({ shows }) => shows());
    const button = Object.assign(element("button"), { onclick: () => extra()?.act() });
    control.label(label);
    updates.push(() => {
      const { glyph = "", title = "" } = extra() ?? {};
      control.show(read());
      setText(button, glyph);
      Object.assign(button, { title, ariaLabel: title, hidden: !glyph });
    });
    return element("div", "row", element("span", "", label), control.element, button);
  }

  function partsOf({ selected: item }: Editor): HTMLElement[] {
    if (!item) {
      const help = element("p", "faint", "Pick something from the palette, or select it on the map.");
      return [element("div", "heading", "Map"), help, element("h2", "", "Settings"), ...mapRows(editor).map(draw)];
    }
    const fields = fieldRows(editor, item).map(draw);
    return [
      element("div", "heading", iconOf(item.kind.icon), labelOf(item.kind)),
      element("p", "faint", item.kind.help),
      element("h2", "", "Placement"),
      ...placementRows(editor, item).map(draw),
      ...(fields.length > 0 ? [element("h2", "", "Fields"), ...fields] : []),
      element(
        "div",
        "buttons",
        action("Duplicate", "Ctrl+D", () => editor.duplicate()),
        action("Delete", "Delete", () => editor.remove()),
      ),
    ];
  }

  return {
    refresh() {
      const { selected } = editor;
      const { kind, position, end, entry } = selected ?? {};
      const unknownKeys = Object.keys(entry?.fields ?? {}).filter(
        (key) => !kind?.fields.some((own) => own.key === key),
      );
      const shape = [position?.length, end?.length, selected && refusedKeys(selected), Array.isArray(entry?.scale)];
      const next = JSON.stringify([kind?.kind, shape, unknownKeys, !editor.draft.terrain]);
      if (next !== layout || shown !== editor.selection) {
        [layout, updates, shown] = [next, [], editor.selection];
        byId("inspector").replaceChildren(...partsOf(editor));
      }
      for (const update of updates) update();
    },
  };
}

function action(label: string, title: string, onclick: () => void): HTMLElement {
  return Object.assign(element("button", "", label), { title, onclick });
}
