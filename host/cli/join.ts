import type { Command } from "commander";
import { chooseWorkshop } from "../content/find-mods.ts";
import { plainText } from "../formats/plain-text.ts";
import { counted } from "../formats/wording.ts";
import { ContentError } from "../load/content-error.ts";
import { pageAddress } from "../node-peer/host-address.ts";
import type { Peer, PeerEvent } from "../node-peer/peer.ts";
import { storedToken } from "../node-peer/stored-token.ts";
import { SessionEnded } from "../peer/connection.ts";
import { PasswordNeeded } from "../peer/download.ts";
import { JoinRefused } from "../peer/join-refused.ts";
import { lobbyOf } from "../peer/lobby.ts";
import { integerFlag, type JsonFlag, type WorkshopFlags, withJsonFlag, withWorkshopFlag } from "./flags.ts";
import { AT_FAULT, failWith, printJson } from "./output.ts";
import { printLobby } from "./print-lobby.ts";
import { ProgressBar } from "./progress-bar.ts";

interface JoinFlags extends WorkshopFlags, JsonFlag {
  readonly name: string;
  readonly fetch?: true;
  readonly password?: string;
  readonly seconds?: number;
  readonly list?: true;
  readonly room?: string;
  readonly create?: string;
}

const MAX_EVENTS_KEPT = 10_000;

export function addJoinCommand(program: Command): void {
  const command = withWorkshopFlag(program.command("join"))
    .description("join a session as a player, and print what happens")
    .argument("<url>", "the address that the host printed")
    .option("--fetch", "download what the workshop lacks into the cache, and join with the host's content")
    .option("--name <name>", "the name to play under; each name is a player of its own", "Player")
    .option("--password <text>", "the session's password (default: $MODYARD_PASSWORD)")
    .option("--list", "at a fleet's lobby: print its sessions and kinds, and join none")
    .option("--room <id>", "at a fleet's lobby: join this session (default: the fullest that has a place)")
    .option("--create <kind>", "at a fleet's lobby: open a new session of this kind, and join it")
    .option(
      "--seconds <n>",
      "leave after this long (default: at Ctrl-C; with --json, at once)",
      integerFlag(0, 86_400),
    );
  withJsonFlag(command).action(async (url: string, flags: JoinFlags) => {
    try {
      pageAddress(url);
    } catch (error) {
      command.error(`error: ${plainText((error as Error).message)}`);
    }
    if ([flags.list, flags.room, flags.create].filter((flag) => flag !== undefined).length > 1)
      command.error("error: give only one of --list, --room and --create");
    const interrupt = new AbortController();
    // Under the launcher, one Ctrl-C arrives twice.
    const stop = (): void => interrupt.abort(new Error("The join was interrupted."));
    process.on("SIGINT", stop).on("SIGTERM", stop);
    await (flags.list ? printLobby : join)(url, flags, interrupt.signal).catch((error: Error) => fail(error, flags));
  });
}

async function join(url: string, flags: JoinFlags, signal: AbortSignal): Promise<void> {
  const { name, fetch, room, create, json, seconds = json ? 0 : undefined } = flags;
  const { joinSession } = await import("../node-peer/join-session.ts");
  const bar = new ProgressBar();
  const events: PeerEvent[] = [];
  let printing = false;
  let fetchedBytes = 0;
  const peer = await joinSession(url, {
    ...{ name, fetch, room, create, signal },
    workshop: chooseWorkshop(flags.workshop),
    token: storedToken(name),
    password: flags.password ?? process.env.MODYARD_PASSWORD,
    onProgress(progress) {
      fetchedBytes = progress.done;
      bar.show(progress);
    },
    onEvent(event) {
      if (printing) printEvent(event);
      else if (events.length < MAX_EVENTS_KEPT) events.push(event);
    },
  }).finally(() => bar.end());

  if (!json) {
    printArrival(peer, seconds === undefined);
    events.forEach(printEvent);
    printing = true;
  }
  const timer = seconds === undefined ? undefined : setTimeout(() => void peer.leave(), seconds * 1000);
  const error = await peer.closed;
  clearTimeout(timer);
  if (error instanceof SessionEnded) console.error(error.message);
  else if (error && !signal.aborted) throw error;
  if (!json) return;
  const { id, session, position, warnings } = peer;
  const seen = { players: peer.players(), entities: peer.entities() };
  printJson({ id, name: peer.name, url: peer.url, session, position, ...seen, warnings, events, fetchedBytes });
}

function printArrival(peer: Peer, staysOn: boolean): void {
  const { name, mods } = peer.session;
  console.log(plainText(`Joined ${name} as ${peer.name}, with the id ${peer.id}.${staysOn ? " Ctrl-C leaves." : ""}`));
  console.log(plainText(`It has ${counted(mods.length, "mod")}: ${mods.map(({ id }) => id).join(", ")}`));
  if (lobbyOf(new URL(peer.url))) console.log(`Others can join it at ${peer.url}`);
  console.log(`Entities in view: ${peer.entities().length}`);
}

function printEvent(event: PeerEvent): void {
  if (event.type === "warning") console.error(plainText(`warning: ${event.text}`));
  else if (event.type === "say") console.log(plainText(`[${event.mod || "host"}] ${event.text}`));
  else if (event.type === "chat") console.log(plainText(`<${event.name}> ${event.text}`));
  else console.log(plainText(`* ${event.name} ${event.type === "join" ? "is here" : "left"}`));
}

function fail(error: Error, flags: JsonFlag): void {
  process.exitCode = AT_FAULT;
  const [reason, details] = error instanceof JoinRefused ? [error.reason, error.details] : [error.message, []];
  const message =
    error instanceof PasswordNeeded ? `${reason} Give it with --password, or in MODYARD_PASSWORD.` : reason;
  if (error instanceof ContentError) failWith(error.diagnostics, flags);
  else if (flags.json) printJson({ error: message, details });
  else console.error([`error: ${message}`, ...details.map((detail) => `  ${detail}`)].map(plainText).join("\n"));
}
