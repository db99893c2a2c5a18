import { Color, type Material } from "three";
import { colorOf } from "../content/model.ts";

/** A copy of the material with "#rrggbb" or "#rrggbbaa" as its base colour. Its textures still show. */
export function tinted(material: Material, color: string): Material {
  if (material.userData.keepsColor) return material;
  const copy = material.clone();
  colorOf(copy)?.copy(rgbOf(color));
  copy.opacity = alphaOf(color);
  if (copy.opacity < 1) Object.assign(copy, { transparent: true, depthWrite: false });
  return copy;
}

export function rgbOf(color: string): Color {
  return new Color(Number.parseInt(color.slice(1, 7), 16));
}

export function alphaOf(color: string | null): number {
  return color?.length === 9 ? Number.parseInt(color.slice(7), 16) / 255 : 1;
}
