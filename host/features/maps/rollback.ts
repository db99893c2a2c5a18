import { modOf } from "../../checkpoints/records.ts";
import type { RollbackRules } from "../../checkpoints/rollback/rules.ts";
import type { SavedProp } from "./saved-forms.ts";

/** Props are the entities of the map's mod. */
export const MAP_ROLLBACK: RollbackRules = {
  placedUids: (state) => state.get<SavedProp[]>("props", "")?.map(([, uid]) => uid) ?? [],
  takeBack: ({ mod, now, then }) => now.copyFrom(then, "props", () => modOf(now.world.map) === mod),
};
