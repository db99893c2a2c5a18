// The save process, started with `FILE kept|temporary`. It holds the save file, so that no tick waits for the disk, the
// simulation needs no write access, and the supervisor can run on a Node without SQLite.

import { Socket } from "node:net";
import { dirname } from "node:path";
import { messageOf } from "../formats/wording.ts";
import { CHANNEL_FD, Channel } from "../runtime/channel.ts";
import { removePath } from "../runtime/remove-path.ts";
import { DamagedSaveError, explain, SaveError } from "./save-error.ts";
import { SaveFile } from "./save-file.ts";
import type { FromSaveProcess, SaveRequests, ToSaveProcess } from "./save-process.ts";

const [file = "", mode] = process.argv.slice(2);
// These signals reach the whole process group, and the supervisor still has a last checkpoint to send.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

let opened: SaveFile | undefined;

function save(): SaveFile {
  opened ??= new SaveFile(file, mode === "kept");
  return opened;
}

const requests: SaveRequests = {
  open: () => save().writer,
  read: () => save().read(),
  write(changes, writer) {
    save().write(changes, writer);
    return null;
  },
  snapshots: () => save().snapshots(),
  readSnapshot: (tick) => save().readSnapshot(tick),
  takeSnapshot: (reason) => save().takeSnapshot(reason),
  dropSnapshots() {
    save().dropSnapshots();
    return null;
  },
  copyTo(copy) {
    try {
      save().copyTo(copy);
      return null;
    } catch (error) {
      throw new SaveError(
        `The backup ${copy} cannot be written: ${messageOf(error)}. Check that its disk has room, and that the host may write there.`,
      );
    }
  },
};

const socket = new Socket({ fd: CHANNEL_FD }).on("close", () => {
  opened?.close();
  if (mode === "temporary") removePath(dirname(file));
  process.exit();
});
const channel: Channel<ToSaveProcess, FromSaveProcess> = new Channel(socket, {
  value({ name, args }) {
    try {
      channel.sendValue({ value: (requests[name] as (...given: unknown[]) => unknown)(...args) });
    } catch (error) {
      const fault = explain(file, error);
      channel.sendValue({ error: fault.message, isDamage: fault instanceof DamagedSaveError });
    }
  },
});
