import { type Command, InvalidArgumentError } from "commander";
import { chooseWorkshop } from "../content/find-mods.ts";
import { isModId, NAME_RULE } from "../content/names.ts";
import { bundledWorkshop, packageRoot } from "../runtime/package-paths.ts";

export interface WorkshopFlags {
  readonly workshop?: string;
}

/** These are keys of a `LoadRequest` too. */
export interface SessionFlags extends WorkshopFlags {
  readonly config?: string;
  readonly mods?: string[];
  readonly map?: string;
}

export interface JsonFlag {
  readonly json?: true;
}

export function withWorkshopFlag(command: Command): Command {
  return command.option("--workshop <dir>", "the folder of mods (default: ./workshop, else the bundled one)");
}

/** The flags that decide what a session loads. */
export function withSessionFlags(command: Command): Command {
  return withModFlags(command).option("--map <name>", "the map to play on: author:mod/map/<name>, or a bare name");
}

/** The session flags without --map, for a command that takes its map as an argument. */
export function withModFlags(command: Command): Command {
  return withConfigFlags(command).option(
    "--mods <ids>",
    "enable only these mods and what they need, as in a:b,c:d",
    parseList,
  );
}

/** The flags that decide which server.toml is meant. */
export function withConfigFlags(command: Command): Command {
  return withWorkshopFlag(command)
    .hook("preAction", (invoked) => noteBundledWorkshop(invoked.opts<WorkshopFlags>().workshop))
    .option("--config <file>", "the server.toml to use (default: the workshop's own)");
}

export function withListenFlags(command: Command): Command {
  return command
    .option("--port <n>", "the port to listen on; 0 picks a free one (default: 7480)", integerFlag(0, 65_535))
    .option("--bind <address>", "the address to listen on; 0.0.0.0 lets other machines in (default: 127.0.0.1)");
}

export function withJsonFlag(command: Command): Command {
  return command.option("--json", "print one JSON value and nothing else");
}

export interface RegistryFlags extends WorkshopFlags, JsonFlag {
  readonly registry?: string;
}

/** The flags of every command that uses a registry. */
export function withRegistryFlags(command: Command): Command {
  return withJsonFlag(command).option(
    "--registry <url>",
    "the npm registry (default: as npm's settings say)",
    (typed) => {
      if (/^https?:\/\//i.test(typed) && URL.canParse(typed)) return typed;
      throw new InvalidArgumentError("Give an address that starts with https:// or http://.");
    },
  );
}

export interface WatchFlags {
  readonly metrics?: true;
  readonly jsonLogs?: true;
}

/** The flags for monitoring a host or a fleet. */
export function withWatchFlags(command: Command): Command {
  return command
    .option("--metrics", "serve Prometheus metrics at /metrics: to loopback, or to $MODYARD_METRICS_TOKEN's bearer")
    .option("--json-logs", "print the log as one JSON object a line");
}

/** A parser for a flag that takes a whole number. */
export function integerFlag(least: number, most: number = Number.MAX_SAFE_INTEGER): (typed: string) => number {
  return (typed) => {
    const value = /^-?\d+$/.test(typed) ? Number(typed) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function parseModId(typed: string): string {
  const id = typed.replace(/[/\\]/, ":");
  if (isModId(id)) return id;
  throw new InvalidArgumentError(`A mod's id is author:mod, each ${NAME_RULE}.`);
}

/** A parser for an argument that takes several mods. */
export function parseModIds(typed: string, earlier: readonly string[] = []): string[] {
  return [...earlier, parseModId(typed)];
}

/** Splits at commas and spaces, and adds to what the same flag gave earlier. */
function parseList(typed: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...typed.split(/[,\s]+/).filter((item) => item !== "")];
}

/** Says when the bundled workshop is used, or a command run in the wrong folder would seem to read the user's mods. */
export function noteBundledWorkshop(workshop: string | undefined): void {
  if (workshop !== undefined || process.cwd() === packageRoot || chooseWorkshop(undefined) !== bundledWorkshop) return;
  console.error("note: there is no ./workshop here, so the bundled one is used. For your own, give --workshop DIR.");
}
