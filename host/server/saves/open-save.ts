import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { resolveRuntime } from "../../runtime/resolve-runtime.ts";
import { inUse, SaveError } from "../../saves/save-error.ts";
import { Store } from "../../saves/store.ts";
import { rollBackStore } from "./roll-back-store.ts";
import { contentsOf, type SaveOperations } from "./save-operations.ts";
import { askHost } from "./save-socket.ts";

/** A host that is starting or ending holds the lock and has no socket. Each try waits 1.5 s for the lock. */
const TRIES = 4;

/** Does one operation on a save: through the host that has it open, or else on the file itself. */
export async function operateOn<Name extends keyof SaveOperations>(
  save: string,
  name: Name,
  ...args: Parameters<SaveOperations[Name]>
): Promise<Awaited<ReturnType<SaveOperations[Name]>>> {
  const file = resolve(save);
  if (!existsSync(file)) throw new SaveError(`There is no save ${file}. Give --save the path that the host prints.`);
  for (let tries = 0; tries < TRIES; tries++) {
    const answer = await askHost(file, name, ...args);
    if (answer !== undefined) return answer;
    const store = new Store((await resolveRuntime()).node, file, () => {});
    const operations: SaveOperations = {
      backup: (copy) => store.backUp(copy),
      inspect: () => contentsOf(store),
      async rollback(options) {
        const rollback = await rollBackStore(store, options);
        await store.begin();
        return rollback;
      },
    };
    try {
      return await (operations[name] as (...given: unknown[]) => ReturnType<SaveOperations[Name]>)(...args);
    } catch (error) {
      if ((error as Error).message !== inUse(file).message) throw error;
    } finally {
      await store.close();
    }
  }
  throw new SaveError(
    `The save ${file} is in use, and no host answers for it. Run this as the host's user and on its machine, or use the host's console. If another program has the file open, close it.`,
  );
}
