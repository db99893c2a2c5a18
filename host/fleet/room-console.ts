import { HostConsole, reloadOrReset } from "../server/console/host-console.ts";
import type { Hosting } from "../server/hosting.ts";
import type { Moderation } from "../server/peers/moderation.ts";
import type { Profiler } from "../server/profiler.ts";

/** Gives a room's admins the console in chat. A room's content never changes, so there is no offer to announce. */
export function openRoomConsole(room: Hosting<Moderation>, profiler: Profiler, save: string | undefined): HostConsole {
  const hosting = { ...room, listener: { ...room.listener, announce() {} } };
  return new HostConsole({
    ...{ hosting, profiler, save },
    async reload(reset) {
      if (reset.length > 0) return reloadOrReset(hosting, reset);
      throw new Error("A fleet's sessions share one load of the workshop. To read it again, restart the node.");
    },
  });
}
