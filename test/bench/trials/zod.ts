import { runInNewContext } from "node:vm";
import { mod } from "../../support/write-mods.ts";
import { timeColdLoads } from "../suite/cold-loads.ts";
import { writeWorkshop } from "../suite/mods.ts";

const script = (index) => `import * as z from "zod/mini";
export const on_signal = (signal: unknown) => z.object({ price${index}: z.number() }).safeParse(signal).success;`;

/** Loads mods whose scripts import zod/mini, and runs each bundle to see that its schema works. */
export async function measure({ mods: count, runs }) {
  const files = Array.from({ length: count }, (_, index) => mod(`bench:m${index}`, "", script(index)));
  return timeColdLoads({ workshop: writeWorkshop(Object.assign({}, ...files)) }, runs, ({ mods }) => {
    for (let index = 0; index < count; index++) {
      const module = { exports: {} };
      runInNewContext(mods.find(({ id }) => id === `bench:m${index}`).script.code, { module });
      const accepts = (price) => module.exports.on_signal({ [`price${index}`]: price });
      if (!accepts(1) || accepts("1")) throw new Error(`the schema of bench:m${index} does not work`);
    }
  });
}
