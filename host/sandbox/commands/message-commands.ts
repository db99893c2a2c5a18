import type { Signal } from "../../../sdk/abi.ts";
import { checkInteger, checkName, checkOneOf, checkText } from "../../../sdk/checks.ts";
import { copyOfJson } from "../../../sdk/json.ts";
import { actingPlayerOf, MAX_LOG_LENGTH, MAX_MESSAGE_KB, MAX_MESSAGES_KB_PER_TICK } from "../../../sdk/rules.ts";
import type { Script } from "../../content/content.ts";
import type { Commands, Commit, HostedMod } from "../hosted-mod.ts";

export const MESSAGE_COMMANDS: Commands<"signal" | "request" | "reply" | "log" | "threw"> = {
  signal(commit, to, name, data) {
    const { mod } = commit;
    const target = to === null ? null : checkName(to, "a mod's id");
    send(mod, target, signalOf(commit, checkName(name, "a signal's name"), data, 0, -1));
  },

  request(commit, to, name, data, player) {
    const { mod, queued } = commit;
    const request = mod.memory.nextRequest++;
    mod.memory.unsaved.core = true;
    // A reply does not pass on the right to move a player, or two mods could keep it for ever by asking each other.
    const acted = queued.some(({ event }) => event[0] !== "reply" && actingPlayerOf(event) === player);
    const actor = acted ? (player as number) : -1;
    const signal = signalOf(commit, checkName(name, "a request's name"), data, request, actor);
    send(mod, checkName(to, "a mod's id"), signal);
  },

  reply({ queued, replies }, event, value) {
    replies.set(checkInteger(event, "an event", 0, queued.length - 1), copyOfJson(value, "the reply", MAX_MESSAGE_KB));
  },

  log: ({ mod }, level, text) => writeLine(mod, level, text),

  threw({ mod, isolate, threwAt }, event, ...thrown) {
    threwAt.add(Number(event));
    writeThrow(mod, isolate.script, ...thrown);
  },
};

/** For a call that may only log. Throws for any other command. */
export function applyLogCommand(mod: HostedMod, name: unknown, args: readonly unknown[]): void {
  if (checkOneOf(name, "its command", ["log", "threw"]) === "log") writeLine(mod, ...args);
  else if (mod.isolate) writeThrow(mod, mod.isolate.script, ...args.slice(1));
}

function writeLine({ log }: HostedMod, level?: unknown, text?: unknown): void {
  log.line(checkOneOf(level, "a level", ["debug", "info", "warn", "error"]), checkText(text, "a line", MAX_LOG_LENGTH));
}

function writeThrow({ log }: HostedMod, script: Script, hook?: unknown, message?: unknown, stack?: unknown): void {
  if (message === "") return;
  const text = checkText(message, "a message", MAX_LOG_LENGTH);
  log.threw(script, checkText(hook, "a hook", 40), text, checkText(stack, "a stack", MAX_LOG_LENGTH));
}

function send({ id, host }: HostedMod, to: string | null, signal: Signal): void {
  if (to === null || host.named(to)) host.tally.add(id, signal[4] === 0 ? "signal" : "request", to, signal[2]);
  host.messages.send(to, signal);
}

/** Counts the message against the limits of this tick, and throws if it is over them. */
function signalOf({ mod, sent }: Commit, name: string, data: unknown, request: number, player: number): Signal {
  const copy = copyOfJson(data, "a message's data", MAX_MESSAGE_KB);
  sent.size += JSON.stringify(copy).length;
  if (++sent.count > mod.limits.signalsPerTick || sent.size > MAX_MESSAGES_KB_PER_TICK * 1024) {
    throw new RangeError("it has sent its limit of signals for this tick");
  }
  return ["signal", mod.id, name, copy, request, player];
}
