// The map builder's page. docs/map-builder.md says how it is used.

import { byId, setText } from "../../page/dom.ts";
import type { Opened } from "../protocol.ts";
import { ask, wordRefusal } from "./ask.ts";
import { Editor } from "./editor.ts";
import { FilePane } from "./file-pane.ts";
import { listenToKeys } from "./keys.ts";
import { Draft } from "./model/draft.ts";
import { openInspector } from "./panels/inspector.ts";
import { openPalette } from "./panels/palette.ts";
import { openProblems } from "./panels/problems.ts";
import { PlanCanvas } from "./plan/plan-canvas.ts";
import { Review } from "./review.ts";
import { SceneRenderer } from "./scene/scene-renderer.ts";

const opened = await ask("open", null);
if ("refused" in opened) setText(byId("name"), `The map cannot be opened: ${wordRefusal(opened)} Then reload.`);
else start(opened);

function start(opened: Opened): void {
  const draft = new Draft(opened, opened.blockSets);
  const editor = new Editor(draft, opened.kinds);
  const scene = openScene(editor);
  const plan = new PlanCanvas(editor, (viewport, worked) => scene?.follow(viewport, worked));
  const file = new FilePane(editor, opened);
  const [undo, redo] = [byId<HTMLButtonElement>("undo"), byId<HTMLButtonElement>("redo")];
  const history = {
    refresh() {
      [undo.disabled, redo.disabled] = [!draft.canUndo, !draft.canRedo];
    },
  };
  const review = new Review(editor, (preview) => void scene?.show(preview));
  editor.panes.push(history, file, review, openPalette(editor), openInspector(editor), openProblems(editor), plan);
  if (scene) editor.panes.push(scene);
  undo.addEventListener("click", () => draft.undo());
  redo.addEventListener("click", () => draft.redo());
  byId("fit").addEventListener("click", () => plan.fit());
  listenToKeys(editor, plan, () => file.save());
  editor.refresh();
}

function openScene(editor: Editor): SceneRenderer | undefined {
  try {
    return new SceneRenderer(editor, byId("scene"));
  } catch {
    setText(byId("scene-note"), "The 3D view needs WebGL 2. Turn on graphics acceleration in the browser's settings.");
    return undefined;
  }
}
