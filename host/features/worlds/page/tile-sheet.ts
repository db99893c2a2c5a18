import {
  CustomBlending,
  MeshLambertMaterial,
  NearestFilter,
  NearestMipmapLinearFilter,
  OneFactor,
  OneMinusSrcAlphaFactor,
  SRGBColorSpace,
  Texture,
} from "three";
import type { ImageFrame } from "../../../content/ground/baked-level.ts";

const VERTEX_HEAD = `
// The point of the tile's picture, from 0 to 1, and how often the picture is repeated each way.
attribute vec4 place;
// The picture's rectangle in the image's pixels.
attribute vec4 source;
varying vec4 vPlace;
varying vec4 vSource;`;

const VERTEX = `
vPlace = place;
vSource = source * vec2(mapTransform[0][0], mapTransform[1][1]).xyxy;`;

// A sampler would take in the tile's neighbours in the sheet, which shows as lines between tiles: in mipmaps, and where
// antialiasing shades a pixel whose middle is off the tile. So texels are fetched, and only those wholly of this tile.
const FRAGMENT_HEAD = `
varying vec4 vPlace;
varying vec4 vSource;

vec4 texelsOfTile(int level) {
  vec2 size = vec2(textureSize(map, level));
  return vec4(ceil(vSource.xy * size - 0.02), floor(min(vSource.xy + vSource.zw, 1.0) * size + 0.02) - 1.0);
}

vec4 fetchFromTile(vec2 point, int level) {
  vec4 texels = texelsOfTile(level);
  if (level > 0 && any(lessThan(texels.zw, texels.xy))) texels = texelsOfTile(--level);
  return texelFetch(map, ivec2(clamp(point * vec2(textureSize(map, level)), texels.xy, texels.zw)), level);
}`;

const FRAGMENT = `
vec2 tileSize = vSource.zw * vec2(textureSize(map, 0));
vec2 stepX = dFdx(vPlace.xy) * tileSize, stepY = dFdy(vPlace.xy) * tileSize;
if (vSource.z <= 0.0) discard;
float coarsest = floor(log2(max(1.0, min(tileSize.x, tileSize.y) + 0.02)));
float detail = clamp(0.5 * log2(max(dot(stepX, stepX), dot(stepY, stepY))), 0.0, coarsest);
vec2 tilePoint = vSource.xy + vSource.zw * (vPlace.xy - clamp(floor(vPlace.xy), vec2(0.0), round(vPlace.zw) - 1.0));
vec4 texel = fetchFromTile(tilePoint, int(detail));
if (fract(detail) > 0.0) texel = mix(texel, fetchFromTile(tilePoint, int(detail) + 1), fract(detail));
diffuseColor *= texel;`;

/** Names the sheet that a frame is drawn from. Two tilesets can make different colours of one image transparent. */
export function sheetOf({ image, transparent }: ImageFrame): string {
  return transparent === undefined ? image : `${image} ${transparent}`;
}

/** The material of the tiles that come from one image. It shows nothing until it is painted. */
export class TileSheet {
  // Blended, but drawn in the opaque pass: in a fixed order, and before anything transparent.
  readonly material = new MeshLambertMaterial({
    vertexColors: true,
    blending: CustomBlending,
    blendSrcAlpha: OneFactor,
    blendDstAlpha: OneMinusSrcAlphaFactor,
    depthWrite: false,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 2,
    visible: false,
  });
  #isClosed = false;

  constructor() {
    this.material.onBeforeCompile = (shader) => {
      const after = (code: string, chunk: string, more: string) => code.replace(`#include <${chunk}>`, `$&${more}`);
      shader.vertexShader = after(after(shader.vertexShader, "common", VERTEX_HEAD), "uv_vertex", VERTEX);
      const fragment = after(shader.fragmentShader, "map_pars_fragment", FRAGMENT_HEAD);
      shader.fragmentShader = fragment.replace("#include <map_fragment>", FRAGMENT);
    };
  }

  /** `transparent` is 0xRRGGBB. */
  async paint(file: Blob, transparent: number | undefined): Promise<void> {
    // The editors apply no colour profile, and one would change the colour that is to be transparent.
    const options = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
    let bitmap = await createImageBitmap(file, options);
    if (transparent !== undefined) bitmap = await createImageBitmap(without(transparent, bitmap), options);
    if (this.#isClosed) return bitmap.close();
    const map = new Texture(bitmap);
    Object.assign(map, {
      colorSpace: SRGBColorSpace,
      flipY: false,
      magFilter: NearestFilter,
      minFilter: NearestMipmapLinearFilter,
    });
    map.repeat.set(1 / bitmap.width, 1 / bitmap.height);
    map.needsUpdate = true;
    Object.assign(this.material, { map, visible: true, needsUpdate: true });
  }

  close(): void {
    this.#isClosed = true;
    // A neighbour of the unloaded level may still use this material until it is meshed again.
    this.material.visible = false;
    (this.material.map?.image as ImageBitmap | undefined)?.close();
    this.material.map?.dispose();
    this.material.dispose();
  }
}

/** Returns the bitmap's pixels with one colour made transparent, and closes the bitmap. */
function without(color: number, bitmap: ImageBitmap): ImageData {
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  const pixels = context.getImageData(0, 0, width, height);
  const view = new DataView(pixels.data.buffer);
  for (let at = 0; at < view.byteLength; at += 4) if (view.getUint32(at) >>> 8 === color) view.setUint32(at, 0);
  return pixels;
}
