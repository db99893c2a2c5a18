import { EFFECT_FIELDS } from "../../../sdk/effect-settings.ts";
import type { RollbackRules } from "../../checkpoints/rollback/rules.ts";

/** An entity's light, particles or sound goes back if the mod has set it, or had set it and no other mod has since. */
export const EFFECT_ROLLBACK: RollbackRules = {
  sharedFields: EFFECT_FIELDS,

  takeBackFields(now, then, { mod, isUndo }) {
    const taken = EFFECT_FIELDS.filter(
      (name) => (now[name] ?? then?.[name])?.mod === mod || (isUndo && then?.[name]?.mod === mod),
    );
    return { ...now, ...Object.fromEntries(taken.map((name) => [name, then?.[name] ?? null])) };
  },
};
