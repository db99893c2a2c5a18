import { diagnoseFile } from "../diagnostic.ts";
import { readLdtk } from "../ldtk/read-ldtk.ts";
import { readTiled } from "../tiled/read-tiled.ts";
import { quote } from "../wording.ts";
import type { LevelData } from "./level-data.ts";
import { fileNameOf, type LevelFiles } from "./level-files.ts";
import { ParseContext, type ReadProject, type ReadResult, type TextFile } from "./parse-context.ts";

/** An opened world file. It holds where the levels are, and reads what is in one when asked. */
export interface ProjectData extends Required<Omit<ReadProject, "readLevel">> {
  /** Nothing is cached. It rejects only on an abort, or for an id that `worlds` does not have. */
  readLevel(id: string, signal?: AbortSignal): Promise<ReadResult<LevelData>>;
}

/** Opens an LDtk project, a Tiled world or a Tiled map, which it tells apart by ending, or else by content. */
export async function openProject(
  path: string,
  files: LevelFiles,
  signal?: AbortSignal,
): Promise<ReadResult<ProjectData>> {
  const opening = new ParseContext(files, signal);
  const source = await opening.text(path);
  const project = source && (await readProject(source, opening));
  return opening.outcome(project && withLevelsById(project, files));
}

function withLevelsById(project: ReadProject, files: LevelFiles): ProjectData {
  const levels = new Map(project.worlds.flatMap((world) => world.levels.map((level) => [level.id, level] as const)));
  return {
    format: project.format,
    worlds: project.worlds,
    images: project.images ?? [],
    async readLevel(id, signal) {
      const level = levels.get(id);
      if (!level) throw new RangeError(`the project has no level with the id ${quote(id)}`);
      const parsing = new ParseContext(files, signal);
      return parsing.outcome(await project.readLevel(level, parsing));
    },
  };
}

async function readProject(source: TextFile, parsing: ParseContext): Promise<ReadProject | undefined> {
  const name = fileNameOf(source.path);
  if (/\.ldtkl?$/i.test(name)) return readLdtk(source, parsing);
  if (/\.(tmx|tmj|world)$/i.test(name) || /^\s*</.test(source.text)) return readTiled(source, parsing);
  if (/"(jsonVersion|layerInstances)"\s*:/.test(source.text)) return readLdtk(source, parsing);
  if (/"(tiledversion|tilewidth|maps|patterns)"\s*:/.test(source.text)) return readTiled(source, parsing);
  return parsing.report(
    diagnoseFile(source.file, {
      code: "wrong-file-type",
      message: `${quote(name)} is neither an LDtk project nor a Tiled map or world`,
      hint: "name the .ldtk, .tmx, .tmj or .world file that the editor saved",
    }),
  );
}
