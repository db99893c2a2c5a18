import { Command, CommanderError } from "commander";
import { readSdkVersion } from "../runtime/package-paths.ts";
import { addAddCommand } from "./add.ts";
import { addBisectCommand } from "./bisect.ts";
import { addCheckCommand } from "./check.ts";
import { addDevCommand } from "./dev.ts";
import { addExplainCommand } from "./explain.ts";
import { addFleetCommand } from "./fleet.ts";
import { addGrantCommand } from "./grant.ts";
import { addHostCommand } from "./host.ts";
import { addInspectCommand } from "./inspect.ts";
import { addInstallCommand, addUninstallCommand } from "./install.ts";
import { addJoinCommand } from "./join.ts";
import { addListCommand } from "./list.ts";
import { addMapCommand } from "./map.ts";
import { addNewCommand } from "./new.ts";
import { addPackCommand } from "./pack.ts";
import { addPublishCommand } from "./publish.ts";
import { addReplayCommand } from "./replay.ts";
import { addSaveCommand } from "./save.ts";
import { addSearchCommand } from "./search.ts";
import { addTestCommand } from "./test.ts";
import { addTypesCommand } from "./types.ts";
import { addOutdatedCommand, addUpdateCommand } from "./update.ts";

const WRONG_USAGE = 2;

// When a reader such as `head` closes the pipe, the command still finishes its work, and a host keeps its save.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const program = new Command("modyard")
  .description("A modding SDK and a sandboxed multiplayer mod host.")
  .version(readSdkVersion())
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

addNewCommand(program);
addHostCommand(program);
addFleetCommand(program);
addJoinCommand(program);
addDevCommand(program);
addCheckCommand(program);
addTypesCommand(program);
addTestCommand(program);
addMapCommand(program);
addListCommand(program);
addSaveCommand(program);
addReplayCommand(program);
addBisectCommand(program);
addInspectCommand(program);
addExplainCommand(program);
addPackCommand(program);
addInstallCommand(program);
addUninstallCommand(program);
addPublishCommand(program);
addSearchCommand(program);
addAddCommand(program);
addOutdatedCommand(program);
addUpdateCommand(program);
addGrantCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
}
