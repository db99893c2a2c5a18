import { fileNameOf, stemOf } from "../levels/level-files.ts";
import type { ParseContext, ReadProject, TextFile } from "../levels/parse-context.ts";
import { unlessRefused } from "./budget.ts";
import { expectKind, kindOf, parseDocument } from "./documents.ts";
import type { Element } from "./element.ts";
import { findProjectFile, type ProjectClasses, readProjectClasses } from "./project-classes.ts";
import type { ImageSizes } from "./read-image.ts";
import { outlineMap, readTiledMap } from "./read-map.ts";
import { type Layout, readTiledWorld } from "./read-world.ts";

/** Opens a Tiled world, or a map in either syntax as a world of one level. */
export async function readTiled(source: TextFile, opening: ParseContext): Promise<ReadProject | undefined> {
  const top = parseDocument(source, opening);
  if (!top) return undefined;
  const project = await findProjectFile(source.path, opening);
  const classes = readProjectClasses(project, top.document);
  const layout = await unlessRefused(async () =>
    kindOf(top) === "world" ? readTiledWorld(top) : readLoneMap(top, source, classes),
  );
  if (!layout) return undefined;
  const sizes: ImageSizes = new Map();
  return {
    format: "tiled",
    worlds: [{ id: fileNameOf(source.path), name: stemOf(source.path), levels: layout.levels }],
    async readLevel(level, parsing) {
      const map = await layout.open(level, parsing);
      // An element reports to the context that parsed it, so the classes are parsed for each.
      return map && unlessRefused(() => readTiledMap(map, readProjectClasses(project, map.document), sizes));
    },
  };
}

function readLoneMap(top: Element, source: TextFile, classes: ProjectClasses): Layout | undefined {
  if (!expectKind(top, "map")) return undefined;
  const { bounds, properties } = outlineMap(top, classes);
  const names = { id: fileNameOf(source.path), name: stemOf(source.path) };
  const origin = (bounds.x !== 0 || bounds.y !== 0) && { origin: { x: 0, y: 0 } };
  return {
    levels: [{ ...names, index: 0, external: false, neighbours: [], bounds, ...origin, properties }],
    open: async (_level, parsing) => parseDocument(source, parsing),
  };
}
