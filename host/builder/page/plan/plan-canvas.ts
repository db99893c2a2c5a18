import { byId, setText } from "../../../page/dom.ts";
import type { Editor, Pane } from "../editor.ts";
import { placementOf } from "../model/geometry.ts";
import { type Point, readItems, withNewItem } from "../model/items.ts";
import { drawBrush, drawCells, drawIcon, drawItems } from "./draw-plan.ts";
import { beginGesture, beginPanning, type Gesture, gripAt } from "./gestures.ts";
import { GroundPicture } from "./ground-picture.ts";
import { Viewport } from "./viewport.ts";

/** The zoom, in pixels per metre, at which an item can be edited. */
const CLOSE_UP = 12;

/** The 2D map, where all the editing is done. */
export class PlanCanvas implements Pane {
  readonly viewport = new Viewport();
  readonly painted: GroundPicture["painted"];
  readonly #editor: Editor;
  readonly #canvas = byId<HTMLCanvasElement>("plan");
  readonly #picture: GroundPicture;
  readonly #moved: (viewport: Viewport, worked: Point | undefined) => void;
  #gesture: Gesture | undefined;
  #pointer: Point | undefined;
  #worked: Point | undefined;
  #needsFit = true;

  /** `moved` is called whenever the plan has been drawn, with the place of the last press. */
  constructor(editor: Editor, moved: (viewport: Viewport, worked: Point | undefined) => void) {
    this.#editor = editor;
    this.#moved = moved;
    this.#picture = new GroundPicture(editor);
    this.painted = (area) => this.#picture.painted(area);
    const canvas = this.#canvas;
    new ResizeObserver(() => editor.refresh()).observe(canvas);
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => {
      this.#pointer = [event.offsetX, event.offsetY];
      this.#gesture?.move(this.#pointer, event.altKey);
      editor.refresh();
    });
    canvas.addEventListener("pointerup", () => this.endGesture(true));
    canvas.addEventListener("pointercancel", () => this.endGesture(false));
    canvas.addEventListener("pointerleave", () => {
      this.#pointer = undefined;
      editor.refresh();
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 30);
      this.viewport.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), [event.offsetX, event.offsetY]);
      editor.refresh();
    });
  }

  endGesture(keeps: boolean): void {
    this.#gesture?.end(keeps);
    this.#gesture = undefined;
    this.#editor.isDragging = false;
    this.#editor.refresh();
  }

  fit(): void {
    this.#needsFit = true;
    this.#editor.refresh();
  }

  reveal(at: Point): void {
    const { viewport } = this;
    if (viewport.scale < CLOSE_UP || !viewport.shows(at, -40)) viewport.middle = at;
    viewport.scale = Math.max(viewport.scale, CLOSE_UP);
  }

  refresh(): void {
    const [editor, canvas, viewport] = [this.#editor, this.#canvas, this.viewport];
    Object.assign(viewport, { width: canvas.clientWidth, height: canvas.clientHeight });
    if (this.#picture.refresh() || this.#needsFit) viewport.fit(editor.extent);
    this.#needsFit = false;
    const [width, height] = [
      Math.round(viewport.width * devicePixelRatio),
      Math.round(viewport.height * devicePixelRatio),
    ];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [[left, top], [right, bottom]] = [viewport.toScreen(editor.extent.min), viewport.toScreen(editor.extent.max)];
    pen.imageSmoothingEnabled = right - left < this.#picture.canvas.width;
    pen.drawImage(this.#picture.canvas, left, top, right - left, bottom - top);
    pen.strokeStyle = "#ffffff38";
    pen.strokeRect(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1);
    const { terrain } = editor.draft;
    if (terrain) drawCells(pen, viewport, terrain, !["select", "place", "block"].includes(editor.tool.does));
    drawItems(pen, viewport, editor);
    const at = this.#pointer && viewport.toWorld(this.#pointer);
    if (at) this.#drawPointer(pen, at);
    setText(byId("readout"), at ? this.#describe(at) : "");
    this.#moved(viewport, this.#worked);
  }

  #press(event: PointerEvent): void {
    if (this.#gesture) return;
    // Focus first, so that text being typed is committed to the item that it was typed for.
    this.#canvas.focus();
    this.#canvas.setPointerCapture(event.pointerId);
    const pixel: Point = [event.offsetX, event.offsetY];
    if (event.button === 0) this.#worked = this.viewport.toWorld(pixel);
    this.#editor.isDragging = true;
    this.#gesture =
      event.button === 0
        ? beginGesture(this.#editor, this.viewport, pixel, event.altKey)
        : beginPanning(this.viewport, pixel);
  }

  #drawPointer(pen: CanvasRenderingContext2D, at: Point): void {
    const { tool, draft, brush, kinds } = this.#editor;
    if (tool.does === "select") {
      this.#canvas.style.cursor = this.#gesture
        ? "grabbing"
        : gripAt(this.#editor, this.viewport, at)
          ? "move"
          : "grab";
      return;
    }
    this.#canvas.style.cursor = "crosshair";
    if (tool.does !== "place") {
      if (draft.terrain) drawBrush(pen, this.viewport, draft.terrain, at, brush.size);
    } else if (!this.#gesture) {
      const { position } = placementOf(tool.kind, at, null, tool.kind.snap);
      const [ghost] = readItems(withNewItem({}, tool.kind, { position }).map, kinds).values();
      pen.globalAlpha = 0.6;
      if (ghost) drawIcon(pen, this.viewport, ghost, 11);
    }
  }

  #describe([x, z]: Point): string {
    const { ground, draft } = this.#editor;
    const level = draft.terrain?.grid.levels[draft.terrain.cellAt(x, z)];
    const [y, water] = [ground?.heightAt(x, z) ?? null, ground?.waterAt(x, z) ?? null];
    const parts = [
      `x ${x.toFixed(1)}  z ${z.toFixed(1)}`,
      ground?.blockAt(x, z),
      y !== null && (level === undefined ? `y ${y.toFixed(2)}` : `level ${level}`),
      y !== null && water !== null && `water ${(water - y).toFixed(1)} m deep`,
    ];
    return parts.filter(Boolean).join("  ·  ");
  }
}
