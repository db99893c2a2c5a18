import { pathBetween } from "../levels/level-files.ts";
import type { ParseContext, TextFile } from "../levels/parse-context.ts";
import { parseDocument } from "./documents.ts";
import type { Element, TiledDocument } from "./element.ts";
import { TILED_LIMITS } from "./tiled-limits.ts";

/** Each class's members by name. A member has the form of a property. */
export type ProjectClasses = ReadonlyMap<string, ReadonlyMap<string, Element>>;

/** The nearest .tiled-project at or above the file at `path`. No map names its project, so it must be looked for. */
export async function findProjectFile(path: string, parsing: ParseContext): Promise<TextFile | undefined> {
  const { files } = parsing;
  for (let up = 0; up <= TILED_LIMITS.projectFolders; up++) {
    const beside = (name: string) => files.resolve(`${"../".repeat(up)}${name}`, path);
    const names = await files.listBeside?.(beside("project"));
    if (names === undefined || "code" in names) return undefined;
    const [name] = names.filter((each) => /^[^.].*\.tiled-project$/.test(each)).sort();
    if (name !== undefined) return parsing.text(beside(name));
  }
  return undefined;
}

/** The classes as `map` sees them: a default that names a file is written from the project's folder, not the map's. */
export function readProjectClasses(project: TextFile | undefined, map: TiledDocument): ProjectClasses {
  const top = project && parseDocument(project, map.parsing, pathBetween(map.path, project.path));
  const types = top?.list("propertyTypes") ?? [];
  const byName = (element: Element) => element.text("name") ?? "";
  const membersOf = (type: Element) => new Map(type.list("members").map((member) => [byName(member), member]));
  const classes = types.filter((type) => type.tag === "class" && byName(type) !== "");
  return new Map(classes.map((type) => [byName(type), membersOf(type)]));
}
