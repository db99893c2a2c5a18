import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { checkName, checkNumber } from "../../../sdk/checks.ts";
import { copyOfJson } from "../../../sdk/json.ts";
import { MAX_PUBLISHED_KB, MAX_TIMER_DATA_KB, MAX_TIMER_SECONDS, storedSize } from "../../../sdk/rules.ts";
import type { Commands } from "../hosted-mod.ts";
import { newTimer } from "../timer.ts";
import { checkJsonText, checkObjectText } from "./entity-commands.ts";

export const MEMORY_COMMANDS: Commands<"state" | "store" | "timer" | "cancel" | "publish"> = {
  state({ mod: { memory, limits } }, json) {
    memory.state = checkObjectText(json, "state", limits.stateKb);
    memory.unsaved.core = true;
  },

  store({ mod: { memory, limits } }, name, json) {
    const key = checkName(name, "a key");
    const text = json === null ? null : checkJsonText(json, "a stored value", limits.storageKb)[0];
    const growth = storedSize(key, text) - storedSize(key, memory.storage.get(key));
    if (growth > 0 && memory.storageSize + growth > limits.storageKb * 1024)
      throw new RangeError("its storage is full");
    memory.store(key, text);
  },

  timer({ mod: { memory, limits, world } }, timer, delay, repeat, data) {
    const name = checkName(timer, "a timer's name");
    const ticks = checkNumber(delay, "a timer's ticks", 1, MAX_TIMER_SECONDS * TICKS_PER_SECOND);
    if (memory.timers.size >= limits.timers && !memory.timers.has(name))
      throw new RangeError("it has its limit of timers");
    const copy = copyOfJson(data, "a timer's data", MAX_TIMER_DATA_KB);
    memory.setTimer(name, newTimer(world.tick, ticks, Boolean(repeat), copy));
  },

  cancel: ({ mod }, name) => mod.memory.setTimer(checkName(name, "a timer's name"), null),

  publish({ mod: { memory } }, json) {
    memory.published = checkJsonText(json, "the published value", MAX_PUBLISHED_KB)[0];
    memory.unsaved.core = true;
  },
};
