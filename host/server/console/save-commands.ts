import { basename } from "node:path";
import { listSnapshots } from "../saves/choose-snapshot.ts";
import { describeRollback } from "../saves/roll-back-store.ts";
import type { ConsoleCommand } from "./command.ts";

export const SAVE_COMMANDS: readonly ConsoleCommand[] = [
  {
    usage: "backup [FILE]",
    help: "copy the world and its snapshots to a new file",
    async run({ hosting, caller }, rest) {
      if (caller === "admin" && rest !== "")
        throw new Error("In chat, /backup takes no file. Alone, it puts the copy beside the save.");
      const copy = await hosting.session.backup(rest === "" ? undefined : rest.replace(/^"(.*)"$/, "$1"));
      return [`Backed up to ${caller === "admin" ? basename(copy) : copy}`];
    },
  },
  {
    usage: "rollback TIME [--only MOD]",
    help: "go back to a snapshot, as in 10m or a tick; alone, list them",
    async run({ hosting: { session }, caller }, rest) {
      if (rest === "") return [`The snapshots are ${listSnapshots(await session.snapshots(), session.tick)}.`];
      const only = /(?:^|\s)--only[\s=]+(\S+)/.exec(rest);
      const to = rest.replace(only?.[0] ?? "", "").trim();
      if (to === "" || /\s/.test(to))
        throw new Error("Nothing was done. Give one time, as in: rollback 10m, or rollback 10m --only ada:shop");
      const rollback = await session.rollback({ to, only: only?.[1] });
      // The terminal shows the log, which has this line.
      return caller === "terminal" ? [] : [describeRollback(rollback)];
    },
  },
];
