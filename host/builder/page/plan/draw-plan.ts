import type { Terrain } from "../../../content/ground/terrain.ts";
import type { Editor } from "../editor.ts";
import { handlesOf, middleOf, outlineOf } from "../model/geometry.ts";
import { type Item, type Point, pointOf } from "../model/items.ts";
import { brushSpans } from "../model/stroke.ts";
import type { Viewport } from "./viewport.ts";

type Pen = CanvasRenderingContext2D;

const ACCENT = "#ffc53d";
const INK = "#0d131d";
const SEVERITY = { error: "#ff5a52", warning: "#ffa23d" } as const;
/** With more in view, each item is a dot. */
const MOST_ICONS = 800;
/** The pixels that a cell needs for its edges to be drawn, and for its level to be written. */
const CELL_PIXELS = { edges: 8, level: 14 } as const;

/** Grid lines and cliffs, and each cell's level while a tool changes levels. */
export function drawCells(pen: Pen, viewport: Viewport, terrain: Terrain, showsLevels: boolean): void {
  const { columns, rows, cellSize, levels, cells } = terrain.grid;
  const side = cellSize * viewport.scale;
  if (side < CELL_PIXELS.edges) return;
  const [left, top] = viewport.toScreen([terrain.xOf(0), terrain.zOf(0)]);
  const [firstColumn, firstRow] = [Math.max(0, Math.floor(-left / side)), Math.max(0, Math.floor(-top / side))];
  const endColumn = Math.min(columns, Math.ceil((viewport.width - left) / side));
  const endRow = Math.min(rows, Math.ceil((viewport.height - top) / side));
  Object.assign(pen, { font: `${Math.min(12, side * 0.6)}px system-ui`, textAlign: "center", textBaseline: "middle" });
  for (let row = firstRow; row < endRow; row++) {
    for (let column = firstColumn; column < endColumn; column++) {
      const [cell, x, y] = [row * columns + column, Math.round(left + column * side), Math.round(top + row * side)];
      if (!cells[cell]) continue;
      pen.fillStyle = "#0007";
      if (column > 0 && levels[cell] !== levels[cell - 1]) pen.fillRect(x - 1, y, 2, side);
      if (row > 0 && levels[cell] !== levels[cell - columns]) pen.fillRect(x, y - 1, side, 2);
      if (showsLevels && side >= CELL_PIXELS.level) pen.fillText(String(levels[cell]), x + side / 2, y + side / 2 + 1);
    }
  }
  pen.fillStyle = "#00000014";
  for (let at = firstColumn; at < endColumn; at++) pen.fillRect(Math.round(left + at * side), top, 1, rows * side);
  for (let at = firstRow; at < endRow; at++) pen.fillRect(left, Math.round(top + at * side), columns * side, 1);
}

export function drawItems(pen: Pen, viewport: Viewport, editor: Editor): void {
  const { selected, items, boundsOf } = editor;
  const radius = Math.max(7, Math.min(12, viewport.scale * 0.6));
  const shown = [...items.values()].filter((item) => {
    const reach = item.end || item.size ? Math.hypot(...spanOf(item)) : 8;
    return viewport.shows(middleOf(item), radius + reach * viewport.scale);
  });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineCap: "round" });
  if (shown.length > MOST_ICONS) {
    for (const item of shown) {
      const [x, y] = viewport.toScreen(middleOf(item));
      pen.fillStyle = item.kind.icon.color;
      pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    }
  } else {
    for (const item of shown) drawFootprint(pen, viewport, item, outlineOf(item, boundsOf(item)), item.kind.icon.color);
    for (const item of shown) drawIcon(pen, viewport, item, radius);
  }
  for (const { item: id, at, severity } of editor.problems) {
    const item = items.get(id ?? "");
    if (item)
      disc(pen, viewport.toScreen(middleOf(item)), radius + 5, `${SEVERITY[severity]}30`, SEVERITY[severity], 3);
    if (at) disc(pen, viewport.toScreen(at), 4, SEVERITY[severity], "#fff", 1.5);
  }
  if (selected) drawSelected(pen, viewport, selected, editor, radius);
}

export function drawBrush(pen: Pen, viewport: Viewport, terrain: Terrain, at: Point, size: number): void {
  const side = terrain.grid.cellSize * viewport.scale;
  pen.beginPath();
  for (const { row, column, endColumn } of brushSpans(terrain, at, size)) {
    pen.rect(...viewport.toScreen([terrain.xOf(column), terrain.zOf(row)]), (endColumn - column) * side, side);
  }
  pen.fillStyle = "#ffffff55";
  pen.fill();
}

export function drawIcon(pen: Pen, viewport: Viewport, item: Item, radius: number): void {
  const [x, y] = viewport.toScreen(middleOf(item));
  const { icon, rotates } = item.kind;
  if (rotates && (item.yaw !== 0 || item.group === "spawns")) {
    const tip = (turn: number, reach: number): Point => [
      x + Math.sin(item.yaw + turn) * reach,
      y + Math.cos(item.yaw + turn) * reach,
    ];
    trace(pen, [tip(-0.6, radius), tip(0, radius + 6), tip(0.6, radius)], icon.color, INK, 1);
  }
  disc(pen, [x, y], radius, `${INK}e0`, icon.color, 2);
  Object.assign(pen, { font: `600 ${radius * 1.15}px system-ui`, fillStyle: "#fff" });
  pen.fillText(icon.glyph, x, y + 1);
}

function drawSelected(pen: Pen, viewport: Viewport, item: Item, editor: Editor, radius: number): void {
  const [x, y] = viewport.toScreen(middleOf(item));
  drawFootprint(pen, viewport, item, outlineOf(item, editor.boundsOf(item)), ACCENT);
  const handles = editor.tool.does === "select" ? handlesOf(item, editor.boundsOf(item), 1 / viewport.scale) : [];
  for (const { handle, at } of handles) {
    if (handle === "turn") trace(pen, [[x, y], viewport.toScreen(at)], "#0000", ACCENT, 1.5);
    disc(pen, viewport.toScreen(at), 5.5, handle === "turn" ? ACCENT : "#fff", INK, 1.5);
  }
  drawIcon(pen, viewport, item, radius);
  disc(pen, [x, y], radius + 2, "#0000", ACCENT, 2.5);
  const name = item.group === "spawns" ? `spawn point ${Number(item.key) + 1}` : item.key;
  Object.assign(pen, { font: "600 12px system-ui", strokeStyle: INK, lineWidth: 4, fillStyle: "#fff" });
  pen.strokeText(name, x, y - radius - 14);
  pen.fillText(name, x, y - radius - 14);
}

function drawFootprint(pen: Pen, viewport: Viewport, { position, end }: Item, outline: Point[], color: string): void {
  const corners = (end ? [pointOf(position), pointOf(end)] : outline).map((corner) => viewport.toScreen(corner));
  if (corners.length === 0) return;
  trace(pen, corners, "#0000", `${INK}80`, end ? 6 : 3.5);
  trace(pen, corners, "#0000", color, end ? 3.5 : 1.5);
  pen.save();
  Object.assign(pen, { fillStyle: color, globalAlpha: pen.globalAlpha * 0.3 }).fill();
  pen.restore();
}

function spanOf({ position, end, size }: Item): Point {
  if (!end) return pointOf(size ?? []);
  return [pointOf(end)[0] - pointOf(position)[0], pointOf(end)[1] - pointOf(position)[1]];
}

function trace(pen: Pen, corners: readonly Point[], fillStyle: string, strokeStyle: string, lineWidth: number): void {
  pen.beginPath();
  for (const corner of corners) pen.lineTo(...corner);
  pen.closePath();
  Object.assign(pen, { fillStyle, strokeStyle, lineWidth }).fill();
  pen.stroke();
}

function disc(pen: Pen, at: Point, radius: number, fillStyle: string, strokeStyle: string, lineWidth: number): void {
  pen.beginPath();
  pen.arc(...at, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle, strokeStyle, lineWidth }).fill();
  pen.stroke();
}
