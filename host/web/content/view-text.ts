import { CanvasTexture, Mesh, MeshStandardMaterial, PlaneGeometry, SRGBColorSpace } from "three";
import type { ViewItem } from "../../content/props.ts";

const LINE_PIXELS = 64;
const FONT = "600 50px system-ui, sans-serif";
const LONGEST_SIDE = 1024;

/** A view's text, painted on a plane that faces +z. Undefined when it is blank. */
export function buildText({ lines, size, width, color }: Extract<ViewItem, { kind: "text" }>): Mesh | undefined {
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  if (!pen || lines.every((line) => line.trim() === "")) return undefined;
  pen.font = FONT;
  const wide = Math.max(...lines.map((line) => pen.measureText(line).width)) + 8;
  const high = lines.length * LINE_PIXELS;
  const detail = Math.min(1, LONGEST_SIDE / Math.max(wide, high));
  canvas.width = Math.ceil(wide * detail);
  canvas.height = Math.ceil(high * detail);
  pen.scale(detail, detail);
  Object.assign(pen, { font: FONT, fillStyle: color, textAlign: "center", textBaseline: "middle" });
  for (const [index, line] of lines.entries()) pen.fillText(line, wide / 2, (index + 0.5) * LINE_PIXELS);

  const metresPerPixel = Math.min(size / LINE_PIXELS, (width ?? Infinity) / wide);
  const map = Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
  // Offset in depth, since text usually lies flat on a board.
  const onTop = { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -2 };
  return new Mesh(
    new PlaneGeometry(wide * metresPerPixel, high * metresPerPixel),
    new MeshStandardMaterial({ map, transparent: true, depthWrite: false, roughness: 1, ...onTop }),
  );
}
