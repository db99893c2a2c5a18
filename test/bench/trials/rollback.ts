import { isDeepStrictEqual } from "node:util";
import { HostSession } from "../../../host/server/session.ts";
import { mod } from "../../support/write-mods.ts";
import { summarize } from "../suite/measure.ts";
import { box, LIMITS, writeWorkshop } from "../suite/mods.ts";
import { checkQuiet } from "../suite/stage.ts";

const script = (count: number) => `import { Entity } from "modyard/sdk";
let all;
export function init() {
  for (let index = 0; index < ${count}; index++)
    Entity.spawn("mover", { position: [(index % 100) * 3, 5, Math.floor(index / 100) * 3] });
}
export function on_start() { all = Entity.find("mover"); }
export function on_tick() {
  for (const mover of all) { const [x, y, z] = mover.position; mover.position = [x + 1 / 16, y, z]; }
}`;

/** From asking a session with one player for a rollback, until that player has been sent the next tick. */
export async function measure({ movers, runs }) {
  const workshop = writeWorkshop(mod("bench:swarm", box("mover", "solid = true"), script(movers)));
  const logs = [];
  const options = { workshop, save: `${workshop}.db`, config: { limits: LIMITS }, onLog: (entry) => logs.push(entry) };
  const session = await HostSession.open(options);
  try {
    let packets = 0;
    session.join({ id: "0abc", name: "ada", send: () => packets++ });
    await session.step(1, true);
    const listMovers = async () =>
      (await session.request("entities")).filter(({ archetype }) => archetype.endsWith("/mover"));
    const expected = await listMovers();
    async function time(only: string | undefined) {
      await session.step(120, true);
      const [began, sent] = [performance.now(), packets];
      await session.rollback({ to: 0, only });
      await session.step(1, true);
      const ms = performance.now() - began;
      if (packets === sent) throw new Error("the player was sent nothing");
      if (!isDeepStrictEqual(await listMovers(), expected)) throw new Error("the movers are not back");
      return ms;
    }
    const [whole, alone] = [[], []];
    for (let run = 0; run < runs; run++) {
      whole.push(await time(undefined));
      alone.push(await time("bench:swarm"));
    }
    checkQuiet(logs, session.loaded.diagnostics);
    return { ms: summarize(whole), onlyMs: summarize(alone) };
  } finally {
    await session.close();
  }
}
