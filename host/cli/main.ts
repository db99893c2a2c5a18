import { Command, CommanderError } from "commander";
import { addCheckCommand } from "./check.ts";
import { addListCommand } from "./list.ts";

const WRONG_USAGE = 2;

const program = new Command("modyard")
  .description("A modding SDK and a sandboxed multiplayer mod host.")
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

addCheckCommand(program);
addListCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
}
