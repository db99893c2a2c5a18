import { byId, element } from "../../../page/dom.ts";
import type { MapProblem } from "../../protocol.ts";
import type { Editor, Pane } from "../editor.ts";

const MOST_LISTED = 300;

/** The map's faults and what the check found. A click selects what one is about. */
export function openProblems(editor: Editor): Pane {
  const rowOf = ({ severity, message, hint, item, at }: MapProblem) => {
    const button = element("button", `problem ${severity}`, element("span", "", message), element("small", "", hint));
    button.disabled = !item && !at;
    button.addEventListener("click", () => {
      editor.select(item);
      editor.reveal(at ?? undefined);
    });
    return element("li", "", button);
  };
  let shown: readonly MapProblem[] = [];
  return {
    refresh() {
      if (editor.problems === shown) return;
      shown = editor.problems;
      const more =
        shown.length > MOST_LISTED ? [element("li", "faint", `And ${shown.length - MOST_LISTED} more.`)] : [];
      byId("problems").replaceChildren(...shown.slice(0, MOST_LISTED).map(rowOf), ...more);
    },
  };
}
