import type { Command } from "commander";
import type { BuilderOptions } from "../builder/server/start-builder.ts";
import { plainText } from "../formats/plain-text.ts";
import { integerFlag, withWorkshopFlag } from "./flags.ts";
import { reportFailure } from "./report.ts";

export function addMapEdit(map: Command): void {
  withWorkshopFlag(map.command("edit"))
    .description("build a map in a browser; a new one, named in full, is created at its first save")
    .argument("<map>", "the map's name, such as village or author:mod/map/village")
    .option("--port <n>", "the port on 127.0.0.1 (default: any free one)", integerFlag(0, 65_535))
    .action((name, flags) => edit(name, flags).catch((error) => reportFailure(error, {})));
}

async function edit(map: string, flags: Omit<BuilderOptions, "map">): Promise<void> {
  const { startBuilder } = await import("../builder/server/start-builder.ts");
  const builder = await startBuilder({ ...flags, map });
  const stop = (): void => void builder.close();
  process.on("SIGINT", stop).on("SIGTERM", stop).on("SIGHUP", stop);
  console.log(`Editing ${plainText(builder.file)}.`);
  console.log(`Open ${builder.url} to build. Save there before Ctrl-C ends the builder.`);
}
