import { imageDimensionsFromData } from "image-dimensions";
import type { MapImage } from "../levels/level-data.ts";
import { missingImage, type ParseContext } from "../levels/parse-context.ts";
import type { Element } from "./element.ts";

const KEYS = {
  xml: { source: "source", width: "width", height: "height", transparent: "trans" },
  json: { source: "image", width: "imagewidth", height: "imageheight", transparent: "transparentcolor" },
} as const;

/** The image of a tileset, a tile or an image layer, if it names one. Like Tiled, it goes by the image's real size. */
export async function readImage(owner: Element, sizes: ImageSizes): Promise<MapImage | null> {
  const element = holderOf(owner);
  if (!element) return null;
  const keys = KEYS[owner.syntax];
  const written = element.text(keys.source);
  if (!written) {
    if (element.syntax === "xml" && element.child("data")) {
      const message = "an image that is embedded in the file cannot be shown";
      element.report({ severity: "warning", code: "missing-image", message, hint: "keep it in a file of its own" });
    }
    return null;
  }
  const { parsing, path } = element.document;
  const transparent = element.color(keys.transparent);
  const found = await parsing.image(written, path, (fault) => element.report(fault, keys.source));
  const recorded = { ...found, ...recordedSize(owner), ...(transparent && { transparent }) };
  const image = await measure(sizes, recorded, parsing);
  if (!image.missing && !(image.width > 0 && image.height > 0)) {
    const cause = { message: "its size is not recorded here, and cannot be read from it", hint: "export it as PNG" };
    element.report(missingImage(written, cause), keys.source);
  }
  return image;
}

/** The size that the owner's image had when Tiled saved the owner, or 0. */
export function recordedSize(owner: Element): Pick<MapImage, "width" | "height"> {
  const keys = KEYS[owner.syntax];
  // Tiled writes -1 for the size of an image that it could not open.
  const side = (key: string) => Math.max(0, holderOf(owner)?.number(key) ?? 0);
  return { width: side(keys.width), height: side(keys.height) };
}

function holderOf(owner: Element): Element | undefined {
  return owner.syntax === "xml" ? owner.child("image") : owner;
}

type Size = Pick<MapImage, "width" | "height">;

/** The sizes of one project's images, from their own headers. Many levels share an image, and it is read once. */
export type ImageSizes = Map<string, Size | undefined>;

/** The image with its real size. Where files are costly to read, a size that the editor recorded is trusted. */
async function measure(sizes: ImageSizes, image: MapImage, { files, signal }: ParseContext): Promise<MapImage> {
  const { path, missing, width, height } = image;
  if (missing) return image;
  if (!sizes.has(path)) {
    let bytes = await files.readImage?.(path, signal);
    if (!(width > 0 && height > 0)) bytes ??= await files.read(path, signal);
    if (!bytes || "code" in bytes) return image;
    sizes.set(path, imageDimensionsFromData(bytes));
  }
  const size = sizes.get(path) ?? image;
  return { ...image, width: size.width, height: size.height };
}
