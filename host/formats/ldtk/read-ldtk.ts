import { isRecord } from "../../../sdk/checks.ts";
import { diagnoseFile, type Fault, noEffect } from "../diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../fault-log.ts";
import { JsonDocument } from "../json-document.ts";
import { fileNameOf, stemOf } from "../levels/level-files.ts";
import { Reading, type ReadProject, type TextFile } from "../levels/reading.ts";
import { quote } from "../wording.ts";
import { type LdtkNode, parseLdtk, untilFault } from "./ldtk-node.ts";
import { type Definitions, type FindImage, readDefinitions } from "./read-definitions.ts";
import { readLevel } from "./read-level.ts";
import { externalPathOf, levelIdOf, readLevelHead, readWorlds } from "./read-worlds.ts";

/** Reads an LDtk project, or one level's own file as a world of that level alone. */
export async function readLdtk(source: TextFile, reading: Reading): Promise<ReadProject | undefined> {
  const root = parseLdtk(source, reading);
  if (!root) return undefined;
  const isLevel = isRecord(root.value) && "layerInstances" in root.value;
  return untilFault(reading, () => (isLevel ? readLoneLevel : readProject)(root, source, reading));
}

async function readProject(root: LdtkNode, source: TextFile, opening: Reading): Promise<ReadProject> {
  const { worlds, nodes } = readWorlds(root, stemOf(source.path));
  const reportAt = pathReporter(source);
  const finder = (reading: Reading): FindImage => {
    return (written) => reading.image(written, source.path, (fault) => reportAt(written, fault, reading));
  };
  const definitions = await readDefinitions(root, finder(opening));
  return {
    format: "ldtk",
    worlds,
    images: [...(definitions.tilesets?.values() ?? [])].flatMap(({ image }) => image ?? []),
    async readLevel(level, reading) {
      const read = (node: LdtkNode) => readLevel(node, level, definitions, finder(reading));
      const node = nodes.get(level.id) ?? root;
      const written = externalPathOf(node);
      if (written === null) return untilFault(reading, () => read(node));

      const own = await reading.text(reading.files.resolve(written, source.path), (fault) => {
        const message = `the level ${quote(level.name)} cannot be read from ${quote(written)}: ${fault.message}`;
        reportAt(written, { ...fault, message }, reading);
      });
      const top = own && parseLdtk(own, reading);
      return top && untilFault(reading, () => read(top));
    },
  };
}

/**
 * Reads a level's own file. Only the project has the level's tilesets and, in a linear layout, its position, so this
 * looks for the project too. LDtk names the levels' folder after the project.
 */
async function readLoneLevel(root: LdtkNode, source: TextFile, opening: Reading): Promise<ReadProject> {
  const { files, signal } = opening;
  const folder = fileNameOf(files.resolve(".", source.path).replace(/[\\/]$/, ""));
  const aside = new Reading(files, signal);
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
    readLevel: (_, reading) => untilFault(reading, () => readLevel(root, level, definitions, findImage)),
  };
}

/** Reports faults where the project names a file. A text search finds that much more cheaply than a syntax tree. */
function pathReporter({ file, text }: TextFile): (written: string, fault: Fault, reading: Reading) => void {
  const places = new JsonDocument(file, text);
  let placed = 0;
  return (written, fault, reading) => {
    // The search takes a pass over the file, so it is skipped for faults that will not be shown.
    const offset = ++placed > MOST_FAULTS_PER_FILE ? -1 : text.indexOf(JSON.stringify(written));
    reading.report(offset < 0 ? diagnoseFile(file, fault) : places.diagnose(offset, fault));
  };
}
