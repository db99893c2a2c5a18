import { type Command, InvalidArgumentError } from "commander";
import { parseModId, type RegistryFlags, withRegistryFlags } from "./flags.ts";
import { describeInstall, withAsks, withProgress } from "./install.ts";
import { report } from "./report.ts";

type Wanted = ReadonlyMap<string, string | undefined>;

export function addAddCommand(program: Command): void {
  withRegistryFlags(program.command("add"))
    .description("get mods and all that they need from an npm registry, all or none")
    .argument("<mod...>", "their ids, each with a range or a tag if you like, as in author:mod@^1.2", parseWanted)
    .option("--workshop <dir>", "the folder of mods, made if need be (default: ./workshop)")
    .action(add);
}

async function add(wanted: Wanted, flags: RegistryFlags, command: Command): Promise<void> {
  const { addMods, isRangeOrTag } = await import("../load/registry/add-mods.ts");
  for (const [id, range] of wanted)
    if (range && !isRangeOrTag(range))
      command.error(`error: after "${id}@", give a range such as ^1.2, or a tag such as latest`);
  const adding = withProgress(flags, (onProgress) => addMods(wanted, { ...flags, onProgress }));
  await report(withAsks(adding, flags, wanted.keys()), flags, (change) =>
    describeInstall(change, `${change.workshop} has ${[...wanted.keys()].join(", ")} already.`),
  );
}

/** Also takes a package's name, as a registry's own pages show it. */
function parseWanted(typed: string, earlier: Wanted = new Map()): Wanted {
  const [name = "", ...rest] = typed.replace(/^@([^/]+)\/modyard-/, "$1:").split("@");
  if (/\.zip$/i.test(typed)) throw new InvalidArgumentError(`For a zip, run "modyard install ${typed}".`);
  if (/^[\w-]+$/.test(name))
    throw new InvalidArgumentError(`A mod's id is author:mod. To find it, run "modyard search ${name}".`);
  const id = parseModId(name);
  const range =
    rest
      .join("@")
      .replace(/[\s,]+/g, " ")
      .trim() || undefined;
  if (earlier.has(id) && earlier.get(id) !== range) throw new InvalidArgumentError(`Name ${id} once.`);
  return new Map(earlier).set(id, range);
}
