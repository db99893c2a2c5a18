import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addChanges, changesBetween } from "../../../host/saves/records.ts";
import { SaveFile } from "../../../host/saves/save-file.ts";
import { TICKS_PER_MINUTE } from "../../../host/saves/thinning.ts";
import { TICKS_PER_CHECKPOINT } from "../../../host/simulation/simulation.ts";
import { simulate } from "../suite/in-process.ts";
import { cpuMsOf, summarize } from "../suite/measure.ts";
import { sceneMods } from "../suite/mods.ts";

const DAY_MINUTES = 24 * 60;
/** Prime, so that no two snapshots in a row are of the same checkpoint. */
const CHECKPOINTS = 13;

/**
 * Writes a real simulation's checkpoints, over and over, to two saves. One is told the tick, and so takes snapshots. A
 * day passes at one checkpoint a minute, and then `minutes` more with every checkpoint, in which the CPU is compared.
 */
export async function measure({ movers, minutes }) {
  const [first, ...checkpoints] = await captureCheckpoints(movers);
  const [kept, plain] = ["kept", "plain"].map((name) => {
    const file = join(tmpdir(), `${name}.db`);
    const save = new SaveFile(file, true);
    let count = 0;
    function write(tick: number, changes = checkpoints[count++ % CHECKPOINTS]) {
      const world = Buffer.from(JSON.stringify(name === "kept" ? { tick } : { count }));
      save.write([...addChanges(addChanges(new Map(), changes), [["world", "", world]]).values()], "bench");
    }
    function cpuMsOfMinute(minute: number) {
      const before = cpuMsOf(process.pid);
      for (let tick = 0; tick < TICKS_PER_MINUTE; tick += TICKS_PER_CHECKPOINT) write(minute * TICKS_PER_MINUTE + tick);
      return cpuMsOf(process.pid) - before;
    }
    write(0, first);
    return { save, write, cpuMsOfMinute, bytes: () => statSync(file).size };
  });
  const start = kept.save.read();
  for (let minute = 1; minute <= DAY_MINUTES; minute++) kept.write(minute * TICKS_PER_MINUTE);
  const dayMb = kept.bytes() / 2 ** 20;
  const added = Array.from({ length: minutes }, (_, index) => {
    const minute = DAY_MINUTES + 1 + index;
    return (kept.cpuMsOfMinute(minute) - plain.cpuMsOfMinute(minute)) / TICKS_PER_MINUTE;
  });
  if (plain.save.snapshots().length > 0) throw new Error("the save to compare with has snapshots too");
  if (changesBetween(start, kept.save.readSnapshot(0)).length > 0) throw new Error("the first snapshot has changed");
  return { cpuMs: summarize(added), dayMb, saveMb: plain.bytes() / 2 ** 20, snapshots: kept.save.snapshots().length };
}

/** The whole world, and then checkpoints in which every mover has moved. */
async function captureCheckpoints(movers: number) {
  const checkpoints = [];
  using game = await simulate(sceneMods({ movers, traits: "solid = false" }), {}, (changes) =>
    checkpoints.push(changes),
  );
  game.step(TICKS_PER_CHECKPOINT * CHECKPOINTS);
  game.check();
  return checkpoints;
}
