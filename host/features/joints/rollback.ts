import type { RollbackRules } from "../../checkpoints/rollback/rules.ts";

/** A mod's joints go back with it. The next start removes any joint that has lost an end. */
export const JOINT_ROLLBACK: RollbackRules = {
  sharedFields: ["jointKey"],

  takeBack({ mod, now, then }) {
    now.copyFrom(then, "joint", (key) => (JSON.parse(key) as string[])[0] === mod);
    // A level's object keeps its key under a new uid, and despawning its old self would end its joints.
    for (const { entity } of now.entities.values()) if (entity.dead) delete entity.fields?.jointKey;
  },
};
