import { type RollbackRules, takeBackEntries } from "../../checkpoints/rollback/rules.ts";
import type { SavedEnvironment } from "./saved-forms.ts";

export const ENVIRONMENT_ROLLBACK: RollbackRules = {
  shiftTicks(state, ticks) {
    state.edit<SavedEnvironment>("environment", (entries) =>
      entries.map((entry) =>
        // A clock that stands still has no tick.
        entry[1] === "clock" && entry[2].daySeconds > 0
          ? [entry[0], "clock", { ...entry[2], tick: entry[2].tick + ticks }]
          : entry,
      ),
    );
  },

  takeBack({ mod, now, then }) {
    for (const key of ["", ...now.world.present]) {
      const [present = [], earlier = []] = [now, then].map((state) => state.get<SavedEnvironment>("environment", key));
      const entries = takeBackEntries(present, earlier, ([id]) => id === mod, identify);
      now.set("environment", key, entries.length > 0 ? entries : undefined);
    }
  },
};

/** Leaves out a clock's tick, which has been shifted in the snapshot. */
function identify(entry: SavedEnvironment[number]): string {
  return JSON.stringify(entry, (key, value) => (key === "tick" ? undefined : value));
}
