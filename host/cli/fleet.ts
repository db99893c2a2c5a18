import type { Command } from "commander";
import type { NodeLog } from "../fleet/hosted-room.ts";
import type { NodeOptions } from "../fleet/start-node.ts";
import { describeLayers } from "../runtime/confine/layers.ts";
import { noteBundledWorkshop, type WatchFlags, withListenFlags, withWatchFlags, withWorkshopFlag } from "./flags.ts";
import { printJsonFaults, printJsonLog } from "./json-log.ts";
import { printDiagnostics } from "./output.ts";
import { LogPrinter } from "./print-log.ts";
import { reportFailure } from "./report.ts";

type FleetFlags = Omit<NodeOptions, "onLog" | "onFaults"> & WatchFlags;

export function addFleetCommand(program: Command): void {
  const command = withWorkshopFlag(program.command("fleet"))
    .description("start a node that hosts many sessions behind one lobby, alone or with others")
    .option("--config <file>", "the server.toml with the node's own [network] and [fleet] (default: the workshop's)")
    .option("--kinds <dir>", "a folder with a server.toml for each kind of session (default: the node's own alone)");
  withListenFlags(command)
    .option("--public-url <url>", "the address at which players reach this node")
    .option("--redis <url>", "share the lobby with the other nodes on this Redis (default: $MODYARD_REDIS)");
  withWatchFlags(command).action((flags: FleetFlags) => fleet(flags).catch((error) => reportFailure(error, flags)));
}

async function fleet({
  jsonLogs,
  redis = process.env.MODYARD_REDIS || undefined,
  ...options
}: FleetFlags): Promise<void> {
  if (!jsonLogs) noteBundledWorkshop(options.workshop);
  const { startNode } = await import("../fleet/start-node.ts");
  const printer = new LogPrinter();
  const print = ({ level, room, mod, message }: NodeLog): void =>
    printer.print({ level, message, mod: room === undefined ? "node" : `${room} ${mod || "host"}` });
  const onLog = jsonLogs ? printJsonLog : print;
  const node = await startNode({ ...options, redis, onLog, onFaults: jsonLogs ? printJsonFaults : printDiagnostics });
  // Under the launcher, one Ctrl-C arrives twice.
  process.on("SIGTERM", node.drain).on("SIGINT", node.close).on("SIGHUP", node.close);
  onLog({ level: "info", message: describeLayers() });
  onLog({
    level: "info",
    message: `Open ${node.url} for the lobby. SIGTERM drains this node; Ctrl-C ends it at once.`,
  });
  await node.closed.finally(printer.flush);
}
