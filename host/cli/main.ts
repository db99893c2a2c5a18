import { Command, CommanderError } from "commander";

const WRONG_USAGE = 2;

const program = new Command("modyard")
  .description("A modding SDK and a sandboxed multiplayer mod host.")
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
}
