import { decodeJson } from "../../checkpoints/records.ts";
import type { RollbackRules } from "../../checkpoints/rollback/rules.ts";
import type { SavedSpawner } from "./saved-forms.ts";

export const SPAWNER_ROLLBACK: RollbackRules = {
  shiftTicks(state, ticks) {
    state.edit<SavedSpawner>("spawner", ({ mod, checked, deaths }) => ({
      mod,
      checked: checked === null ? null : checked + ticks,
      deaths: deaths.map(([tick, count]) => [tick + ticks, count]),
    }));
  },

  takeBack: ({ mod, now, then }) =>
    now.copyFrom(then, "spawner", (_, value) => decodeJson<SavedSpawner>(value).mod === mod),
};
