import { byId } from "../../page/dom.ts";
import { type Editor, SELECT } from "./editor.ts";
import { TURN_STEP } from "./model/geometry.ts";
import type { PlanCanvas } from "./plan/plan-canvas.ts";

/** The keyboard's shortcuts. docs/map-builder.md lists them. */
export function listenToKeys(editor: Editor, plan: PlanCanvas, save: () => void): void {
  const { draft } = editor;
  // Whether the user last touched a field. Focus cannot tell: a dial takes none, and a hidden button loses it.
  let isInField = false;
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, ({ target }) => {
      isInField = target instanceof Element && target.closest(".row, .setting") !== null;
    });
  }
  const remove = () => isInField || editor.remove();
  const actions: Readonly<Record<string, (isShifted: boolean) => void>> = {
    "ctrl+z": (isShifted) => (isShifted ? draft.redo() : draft.undo()),
    "ctrl+y": () => draft.redo(),
    "ctrl+d": () => editor.duplicate(),
    delete: remove,
    backspace: remove,
    escape: () => (editor.tool === SELECT ? editor.select(null) : editor.use(SELECT)),
    v: () => editor.use(SELECT),
    r: (isShifted) => editor.turn(isShifted ? -TURN_STEP : TURN_STEP),
    f: () => (editor.selected ? editor.reveal() : plan.fit()),
    "[": () => editor.setBrush({ size: editor.brush.size - 1 }),
    "]": () => editor.setBrush({ size: editor.brush.size + 1 }),
    arrowleft: () => editor.nudge([-1, 0]),
    arrowright: () => editor.nudge([1, 0]),
    arrowup: () => editor.nudge([0, -1]),
    arrowdown: () => editor.nudge([0, 1]),
  };
  addEventListener("keydown", (event) => {
    // AltGr, which some layouts need for brackets, arrives as Ctrl and Alt.
    const key = `${(event.ctrlKey && !event.altKey) || event.metaKey ? "ctrl+" : ""}${event.key.toLowerCase()}`;
    const focused = event.target as HTMLElement;
    const isTyping = focused.matches("textarea, select, [type=text], [type=number], [type=search], [type=range]");
    if (key === "ctrl+s") event.preventDefault();
    if (document.querySelector("dialog[open]")) return;
    if (editor.isDragging) {
      if (key === "escape") plan.endGesture(false);
    } else if (key === "ctrl+s") {
      // Commit the field that is being typed in.
      focused.blur();
      save();
    } else if (isTyping && !(focused.matches("select, [type=range]") && key.startsWith("ctrl+"))) {
      if (key === "escape" && !event.isComposing) byId("plan").focus();
    } else if (Object.hasOwn(actions, key)) {
      event.preventDefault();
      actions[key]?.(event.shiftKey);
    }
  });
}
