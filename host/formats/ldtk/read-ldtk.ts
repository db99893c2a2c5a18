import { isRecord } from "../../../sdk/checks.ts";
import { diagnoseFile, type Fault, noEffect } from "../diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../fault-log.ts";
import { JsonDocument } from "../json-document.ts";
import { fileNameOf, stemOf } from "../levels/level-files.ts";
import { ParseContext, type ReadProject, type TextFile } from "../levels/parse-context.ts";
import { quote } from "../wording.ts";
import { type LdtkNode, parseLdtk, untilFault } from "./ldtk-node.ts";
import { type Definitions, type FindImage, readDefinitions } from "./read-definitions.ts";
import { readLevel } from "./read-level.ts";
import { externalPathOf, levelIdOf, readLevelHead, readWorlds } from "./read-worlds.ts";

/** Reads an LDtk project, or one level's own file as a world of that level alone. */
export async function readLdtk(source: TextFile, parsing: ParseContext): Promise<ReadProject | undefined> {
  const root = parseLdtk(source, parsing);
  if (!root) return undefined;
  const isLevel = isRecord(root.value) && "layerInstances" in root.value;
  return untilFault(parsing, () => (isLevel ? readLoneLevel : readProject)(root, source, parsing));
}

async function readProject(root: LdtkNode, source: TextFile, opening: ParseContext): Promise<ReadProject> {
  const { worlds, nodes } = readWorlds(root, stemOf(source.path));
  const reportAt = pathReporter(source);
  const finder = (parsing: ParseContext): FindImage => {
    return (written) => parsing.image(written, source.path, (fault) => reportAt(written, fault, parsing));
  };
  const definitions = await readDefinitions(root, finder(opening));
  return {
    format: "ldtk",
    worlds,
    images: [...(definitions.tilesets?.values() ?? [])].flatMap(({ image }) => image ?? []),
    async readLevel(level, parsing) {
      const read = (node: LdtkNode) => readLevel(node, level, definitions, finder(parsing));
      const node = nodes.get(level.id) ?? root;
      const written = externalPathOf(node);
      if (written === null) return untilFault(parsing, () => read(node));

      const own = await parsing.text(parsing.files.resolve(written, source.path), (fault) => {
        const message = `the level ${quote(level.name)} cannot be read from ${quote(written)}: ${fault.message}`;
        reportAt(written, { ...fault, message }, parsing);
      });
      const top = own && parseLdtk(own, parsing);
      return top && untilFault(parsing, () => read(top));
    },
  };
}

/**
 * Reads a level's own file. Only the project has the level's tilesets and, in a linear layout, its position, so this
 * looks for the project too. LDtk names the levels' folder after the project.
 */
async function readLoneLevel(root: LdtkNode, source: TextFile, opening: ParseContext): Promise<ReadProject> {
  const { files, signal } = opening;
  const folder = fileNameOf(files.resolve(".", source.path).replace(/[\\/]$/, ""));
  const aside = new ParseContext(files, signal);
  const text = await aside.text(files.resolve(`../${folder}.ldtk`, source.path));
  const top = text && parseLdtk(text, aside);
  const id = levelIdOf(root);
  if (top) {
    const project = await untilFault(aside, () => readProject(top, text, aside));
    for (const world of project?.worlds ?? []) {
      const level = world.levels.find((other) => other.id === id);
      if (!project || !level) continue;
      opening.report(...aside.outcome(project).diagnostics);
      return { ...project, worlds: [{ ...world, levels: [{ ...level, index: 0, neighbours: [] }] }] };
    }
  }

  const message = "the level is read without its project, so without its tiles and the names of its IntGrid values";
  const hint = `keep ${quote(`${folder}.ldtk`)} beside the level's folder, and name that file`;
  opening.report(diagnoseFile(source.file, noEffect(message, hint)));
  const [x, y] = [root.at("worldX").number(0), root.at("worldY").number(0)];
  const level = x === -1 && y === -1 ? readLevelHead(root, 0, 0, 0) : readLevelHead(root, 0, x, y);
  const definitions: Definitions = { gridSize: 16, tilesets: null, layers: new Map(), entities: new Map() };
  const findImage: FindImage = async (written) => ({
    path: files.resolve(`../${written}`, source.path),
    missing: true,
  });
  return {
    format: "ldtk",
    worlds: [{ id, name: level.name, levels: [level] }],
    readLevel: (_, parsing) => untilFault(parsing, () => readLevel(root, level, definitions, findImage)),
  };
}

/** Reports faults where the project names a file. A text search finds that much more cheaply than a syntax tree. */
function pathReporter({ file, text }: TextFile): (written: string, fault: Fault, parsing: ParseContext) => void {
  const places = new JsonDocument(file, text);
  let placed = 0;
  return (written, fault, parsing) => {
    // The search takes a pass over the file, so it is skipped for faults that will not be shown.
    const offset = ++placed > MOST_FAULTS_PER_FILE ? -1 : text.indexOf(JSON.stringify(written));
    parsing.report(offset < 0 ? diagnoseFile(file, fault) : places.diagnose(offset, fault));
  };
}
