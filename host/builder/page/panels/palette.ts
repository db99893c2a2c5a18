import { rgbaHex } from "../../../content/content.ts";
import type { BlockSet } from "../../../features/maps/file/map-file.ts";
import { byId, element, setText } from "../../../page/dom.ts";
import { type Editor, LARGEST_BRUSH, type Pane, SELECT, type Tool } from "../editor.ts";
import { labelOf, MARKER, SPAWN } from "../model/items.ts";
import { numberControl } from "./controls.ts";

interface Choice {
  readonly category: string;
  readonly label: string;
  readonly icon: { readonly glyph: string; readonly color: string };
  readonly help: string;
  readonly tool: Tool;
}

const SHAPING = [
  ["ground", "raise", "▲", "Raises the ground by one level."],
  ["ground", "lower", "▼", "Lowers the ground by one level."],
  ["ground", "level", "=", "Sets the ground to the level."],
  ["water", "pond", "◡", "Fills with water to the level, and digs where the ground is too high."],
  ["water", "flood", "≈", "Fills with water to the level, where the ground is below it."],
  ["water", "drain", "×", "Takes water away."],
] as const;
const GESTURES = {
  point: "Click to place it, or drag to turn it too.",
  line: "Drag from its start to its end.",
  rectangle: "Drag from corner to corner.",
} as const;
const SELECT_HELP =
  "Click to select, and drag to move. Alt turns snapping off. Drag the ground to pan, and scroll to zoom.";

/** The tools by category, and the bar with the settings of the one in hand. */
export function openPalette(editor: Editor): Pane {
  const choices = choicesOf(editor).map((choice) => {
    const button = element("button", "choice", iconOf(choice.icon), element("span", "", choice.label));
    button.title = choice.help || choice.label;
    button.addEventListener("click", () => editor.use(editor.tool === choice.tool ? SELECT : choice.tool));
    return { ...choice, button };
  });
  const sections = [...new Set(choices.map(({ category }) => category))].map((category) => {
    const members = choices.filter((choice) => choice.category === category);
    const buttons = element("div", "choices", ...members.map(({ button }) => button));
    return { members, section: element("section", "", element("h2", "", category), buttons) };
  });
  byId("choices").append(...sections.map(({ section }) => section));
  const [search, select] = [byId<HTMLInputElement>("search"), byId("select")];
  search.addEventListener("input", () => editor.refresh());
  select.addEventListener("click", () => editor.use(SELECT));
  const size = numberControl({ min: 1, max: LARGEST_BRUSH, integer: true }, (size) => editor.setBrush({ size }));
  const level = numberControl({ min: 0, max: 255, integer: true, slides: false }, (level) =>
    editor.setBrush({ level }),
  );
  size.label("Brush size");
  level.label("Level");
  byId("brush").append(size.element);
  byId("level").append(level.element);

  let shown: unknown[] = [];
  return {
    refresh() {
      const { tool, draft, brush } = editor;
      const state = [tool, draft.terrain, brush, search.value];
      if (state.every((part, index) => part === shown[index])) return;
      shown = state;
      const wanted = search.value.trim().toLowerCase();
      for (const { button, label, category, tool: own } of choices) {
        button.ariaPressed = String(own === tool);
        button.hidden =
          !`${label} ${category}`.toLowerCase().includes(wanted) || (own.does !== "place" && !draft.terrain);
      }
      for (const { section, members } of sections) section.hidden = members.every(({ button }) => button.hidden);
      select.ariaPressed = String(tool === SELECT);
      byId("brush").hidden = tool.does === "select" || tool.does === "place";
      byId("level").hidden = !["level", "pond", "flood"].includes(tool.does);
      size.show(brush.size);
      level.show(brush.level);
      const help = choices.find((choice) => choice.tool === tool)?.help ?? SELECT_HELP;
      setText(byId("tool-help"), tool.does === "place" ? `${help} ${GESTURES[tool.kind.placement]}` : help);
      // The bar cuts a long line short.
      byId("tool-help").title = byId("tool-help").textContent;
    },
  };
}

/** Without a glyph, the icon is a plain colour swatch. */
export function iconOf({ glyph, color }: Choice["icon"]): HTMLElement {
  const icon = element("i", glyph ? "icon" : "icon swatch", glyph);
  icon.style.setProperty("--color", color);
  icon.ariaHidden = "true";
  return icon;
}

function choicesOf(editor: Editor): Choice[] {
  const kinds = editor.kinds.filter(({ isUnneeded }) => !isUnneeded);
  const sets = editor.draft.blockSets.filter(({ unneeded }) => !unneeded);
  // The set that the map is made of comes first.
  const isUsual = ({ id }: BlockSet) => Number(`:${id}`.endsWith(`:${editor.draft.map.blockSet ?? "greybox"}`));
  const blocks = sets
    .sort((a, b) => isUsual(b) - isUsual(a))
    .map(({ id: mod, blocks }) =>
      blocks.map(({ id, color }): Choice => {
        const set = mod.slice(mod.indexOf(":") + 1);
        const block = `${set}:${id}`;
        const icon = { glyph: "", color: rgbaHex(color) };
        return { category: `${set} blocks`, label: id, icon, help: `Paints ${block}.`, tool: { does: "block", block } };
      }),
    );
  const [objects, others] = [
    kinds.filter(({ form }) => form === "object"),
    kinds.filter(({ form }) => form !== "object"),
  ];
  const hole = { glyph: "∅", color: "#8b9bb0" };
  return [
    ...SHAPING.map(([category, does, glyph, help]): Choice => {
      const icon = { glyph, color: category === "water" ? "#58b4f0" : "#d9b98a" };
      return { category, label: does, icon, help, tool: { does } };
    }),
    { category: "ground", label: "hole", icon: hole, help: "Takes ground away.", tool: { does: "block", block: null } },
    ...(blocks[0] ?? []),
    ...[...objects, SPAWN, MARKER, ...others].map(
      (kind): Choice => ({ ...kind, label: labelOf(kind), tool: { does: "place", kind } }),
    ),
    ...blocks.slice(1).flat(),
  ];
}
