import type { PaletteKind } from "../../protocol.ts";
import type { Editor } from "../editor.ts";
import { dragged, type Handle, handlesOf, itemAt, placementOf } from "../model/geometry.ts";
import { type Item, type Point, withChanges, withNewItem } from "../model/items.ts";
import { Stroke } from "../model/stroke.ts";
import type { Viewport } from "./viewport.ts";

/** What a pressed pointer is doing. With `isFree`, nothing snaps. */
export interface Gesture {
  move(pixel: Point, isFree: boolean): void;
  end(keeps: boolean): void;
}

/** Distances in pixels. A press that moves no further than `slip` is a click. */
const REACH = { handle: 9, icon: 13, slip: 4, turn: 16 } as const;

/** Starts the current tool's gesture at this pixel. */
export function beginGesture(editor: Editor, viewport: Viewport, pixel: Point, isFree: boolean): Gesture {
  const { tool, draft, brush } = editor;
  const from = viewport.toWorld(pixel);
  // An open colour picker has an uncommitted step.
  draft.commit();
  if (tool.does === "place") return beginPlacing(editor, viewport, tool.kind, from, isFree);
  if (tool.does !== "select") {
    const stroke = Stroke.begin(draft, tool, brush);
    stroke?.move(from);
    return { move: (to) => stroke?.move(viewport.toWorld(to)), end: (keeps) => stroke?.end(keeps) };
  }
  const grip = gripAt(editor, viewport, from);
  editor.select(grip?.item.id ?? null);
  if (!grip) return beginPanning(viewport, pixel);
  const { map } = draft;
  let hasMoved = false;
  return {
    move(to, isFree) {
      hasMoved ||= distance(to, pixel) > REACH.slip;
      const changes = dragged(grip.item, grip.handle, from, viewport.toWorld(to), isFree ? 0 : grip.item.kind.snap);
      if (hasMoved) draft.set(withChanges(map, grip.item, changes));
    },
    end: (keeps) => (keeps ? draft.commit() : draft.cancel()),
  };
}

export function beginPanning(viewport: Viewport, pixel: Point): Gesture {
  const place = viewport.toWorld(pixel);
  return { move: (to) => viewport.hold(place, to), end() {} };
}

/** A handle of the selected item, or else any item. */
export function gripAt(editor: Editor, { scale }: Viewport, at: Point): { item: Item; handle: Handle } | undefined {
  const { selected, items, boundsOf } = editor;
  const handles = selected ? handlesOf(selected, boundsOf(selected), 1 / scale) : [];
  const near = handles.find((each) => distance(each.at, at) * scale <= REACH.handle);
  const item = near ? selected : itemAt(items.values(), at, REACH.icon / scale, boundsOf);
  return item && { item, handle: near?.handle ?? "body" };
}

function beginPlacing(editor: Editor, viewport: Viewport, kind: PaletteKind, from: Point, isFree: boolean): Gesture {
  const { draft } = editor;
  const placed = (to: Point | null, isFree: boolean) => placementOf(kind, from, to, isFree ? 0 : kind.snap);
  const { map, id } = withNewItem(draft.map, kind, placed(null, isFree));
  draft.set(map);
  editor.select(id);
  return {
    move(pixel, isFree) {
      const to = viewport.toWorld(pixel);
      const isDragged = distance(to, from) * viewport.scale > (kind.placement === "point" ? REACH.turn : REACH.slip);
      editor.change(id, () => ({ yaw: undefined, ...placed(isDragged ? to : null, isFree) }), false);
    },
    end: (keeps) => (keeps ? draft.commit() : draft.cancel()),
  };
}

function distance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}
