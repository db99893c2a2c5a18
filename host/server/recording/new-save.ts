import { existsSync } from "node:fs";
import { plainText } from "../../formats/plain-text.ts";
import { resolveRuntime } from "../../runtime/resolve-runtime.ts";
import type { SaveRecord } from "../../saves/records.ts";
import { SaveError } from "../../saves/save-error.ts";
import { Store } from "../../saves/store.ts";

type WriteWorld = (records: readonly SaveRecord[]) => Promise<void>;

/** Calls `use` with a way to write one world to `file`, if that is given. A bad path is refused before `use` is called. */
export async function withNewSave<Result>(
  file: string | undefined,
  use: (write: WriteWorld | undefined) => Promise<Result>,
): Promise<Result> {
  if (file === undefined) return use(undefined);
  const taken = new SaveError(plainText(`${file} exists already, and is left as it is. Give --save another file.`));
  if (existsSync(file)) throw taken;
  const store = new Store((await resolveRuntime()).node, file, () => {});
  try {
    if ((await store.read()).length > 0) throw taken;
    return await use((records) => {
      store.write(records);
      return store.begin();
    });
  } finally {
    await store.close();
  }
}
