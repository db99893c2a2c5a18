import { existsSync } from "node:fs";
import { basename } from "node:path";
import { numberedBackup } from "../../saves/save-paths.ts";
import { listSnapshots } from "../saves/choose-snapshot.ts";
import { describeRollback } from "../saves/describe-rollback.ts";
import { describeTally } from "../saves/describe-tally.ts";
import type { ConsoleCommand } from "./command.ts";

/** An admin cannot delete backups, and must not be able to fill the host's disk with them. */
const ADMIN_BACKUPS = [1, 2, 3, 4, 5];

export const SAVE_COMMANDS: readonly ConsoleCommand[] = [
  {
    usage: "inspect",
    help: "show what each mod has done to other mods, latest first",
    run: async ({ hosting }) => describeTally(await hosting.session.inspect()),
  },
  {
    usage: "backup [FILE]",
    adminUsage: "backup",
    help: "copy the world and its snapshots to a new file",
    async run({ hosting, caller, save }, rest) {
      if (caller === "admin" && rest !== "")
        throw new Error("In chat, /backup takes no file. Alone, it puts the copy beside the save.");
      if (caller === "admin" && save && ADMIN_BACKUPS.every((number) => existsSync(numberedBackup(save, number))))
        throw new Error(
          `There are ${ADMIN_BACKUPS.length} backups beside the save already. Ask the host to move or delete one.`,
        );
      const copy = await hosting.session.backup(rest === "" ? undefined : rest.replace(/^"(.*)"$/, "$1"));
      return [`Backed up to ${caller === "admin" ? basename(copy) : copy}`];
    },
  },
  {
    usage: "rollback TIME [--only MOD]",
    help: "go back to a snapshot, as in 10m, a tick or undo; alone, list them",
    async run({ hosting: { session }, caller }, rest) {
      if (rest === "") return [`The snapshots are ${listSnapshots(await session.snapshots(), session.tick)}.`];
      const only = /(?:^|\s)--only[\s=]+(\S+)/.exec(rest);
      const to = rest.replace(only?.[0] ?? "", "").trim();
      if (to === "" || /\s/.test(to))
        throw new Error("Nothing was done. Give one time, as in: rollback 10m, or rollback 10m --only ada:shop");
      const rollback = await session.rollback({ to, only: only?.[1] });
      // The terminal shows the log, which has these lines.
      return caller === "terminal" ? [] : describeRollback(rollback);
    },
  },
];
