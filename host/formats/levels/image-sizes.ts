import { imageDimensionsFromData } from "image-dimensions";
import type { MapImage } from "./level-data.ts";
import type { Reading } from "./reading.ts";

type Size = Pick<MapImage, "width" | "height">;

/** The sizes of one project's images, from their own headers. Many levels share an image, and it is read once. */
export class ImageSizes {
  readonly #known = new Map<string, Size | undefined>();

  /** The image with its real size. Where files are costly to read, a size that the editor recorded is believed. */
  async measure(image: MapImage, { files, signal }: Reading): Promise<MapImage> {
    const { path, missing, width, height } = image;
    if (missing) return image;
    if (!this.#known.has(path)) {
      let bytes = await files.readImage?.(path, signal);
      if (!(width > 0 && height > 0)) bytes ??= await files.read(path, signal);
      if (!bytes || "code" in bytes) return image;
      this.#known.set(path, imageDimensionsFromData(bytes));
    }
    const size = this.#known.get(path) ?? image;
    return { ...image, width: size.width, height: size.height };
  }
}
