import { LOCK_FILE } from "../../content/pending-change.ts";
import { type ChangeReport, changeWorkshop } from "../sharing/change-workshop.ts";
import { contentError, warningsOf } from "../sharing/errors.ts";
import type { AddOptions } from "./add-mods.ts";
import { readLock } from "./lock-file.ts";
import { withRegistry } from "./registry-client.ts";
import { stagePackages } from "./stage-packages.ts";
import { notReplaced, readWorkshopState } from "./workshop-state.ts";

/** Makes the workshop's added mods match its lock file, or rejects with a `ContentError` and changes nothing. */
export function installLocked(options: AddOptions): Promise<ChangeReport> {
  return withRegistry(options, (client) =>
    changeWorkshop(options.workshop, async (change, root) => {
      const lock = readLock(root);
      if (!lock) {
        const hint = 'name a zip to install, or get mods from a registry with "modyard add"';
        throw contentError(root, { code: "missing-lock", message: `this workshop has no ${LOCK_FILE}`, hint });
      }
      const state = await readWorkshopState(root);
      const wanted = [...lock]
        .filter(([id, { version, integrity }]) => {
          const mod = state.mods.get(id);
          return mod?.integrity !== integrity || (mod.origin === "added" && mod.version !== version);
        })
        .map(([id, locked]) => ({ ...locked, id, source: null }));
      const staged = await stagePackages(client, { change, state }, wanted, options);
      const removed: string[] = [];
      for (const { id, origin, folder } of state.mods.values()) {
        if (origin === "edited") change.warnings.push(...warningsOf(folder, notReplaced(id, state)));
        else if (origin === "added" && !lock.has(id)) removed.push(id);
      }
      for (const id of removed) change.remove(id);
      return { added: new Map([...staged].map(([id, { shownAs }]) => [id, shownAs])), removed };
    }),
  );
}
