import {
  ABI_VERSION,
  type BeforeInput,
  type Boot,
  type CallInput,
  type Command,
  type Guest,
  type GuestEvent,
  Header,
  HOOK_NAMES,
  type HookName,
  hookOf,
  parseHostText,
  Status,
  TICK_SECONDS,
} from "../abi.ts";
import { argumentOf } from "../events.ts";
import * as sdk from "../index.ts";
import type { LoaderCall } from "../map-objects/loader-abi.ts";
import { answerLoader } from "../map-objects/loader-calls.ts";
import { actingPlayerOf, logLine, MAX_LOG_LENGTH } from "../rules.ts";
import { restoreSettings } from "../settings.ts";
import { flushState, restoreState } from "../state.ts";
import { changedTimers, runningTimers } from "../timers.ts";
import { withAdvice } from "./advice.ts";
import { show } from "./console.ts";
import { ContactReader } from "./contact-reader.ts";
import { decide } from "./decide.ts";
import { adoptBootEntities, catchUp } from "./entities.ts";
import { installGlobals, refuseRequire } from "./globals.ts";
import { rowAccess } from "./rows.ts";
import { connectToHost, type Session } from "./session.ts";
import { TrackedData } from "./tracked-data.ts";

type Hooks = Partial<Record<HookName, (event?: object) => unknown>>;

/** Of one call's throws, this many are reported with their stacks. */
const MAX_STACKS = 20;
const SDK_NAMES = Object.keys(sdk);

export const start: Guest["start"] = (host, bootJson, script) => {
  const boot = JSON.parse(bootJson) as Boot;
  if (boot.abi !== ABI_VERSION) throw new Error("Modyard's build is inconsistent. Install the package again.");
  const session = connectToHost(host, boot);
  installGlobals(session);
  const contacts = new ContactReader(host);
  let hooks: Hooks | undefined;

  return (inputJson) => {
    session.call++;
    let status: number = Status.done;
    let report: string | undefined;
    try {
      const input =
        inputJson === undefined
          ? undefined
          : (parseHostText(inputJson) as CallInput | BeforeInput | { loader: LoaderCall });
      if (!hooks) hooks = loadScript(session, script);
      else if (input && "before" in input) runBefore(session, hooks, input);
      else if (input && "loader" in input) host.report(answerLoader(input.loader));
      else runCall(session, hooks, contacts, input);
    } catch (error) {
      status = Status.failed;
      session.commands = [threw(session.header[Header.event] as number, "", error)];
    }
    const wasBefore = session.phase === "before";
    session.phase = "idle";
    rowAccess.isReadOnly = false;
    if (session.commands.length > 0) {
      // A script can replace JSON.stringify, and only a string may leave the isolate.
      report = `${JSON.stringify(session.commands)}`;
      session.commands = [];
      if (!wasBefore) host.report(report);
    }
    session.header[Header.status] = status;
    return wasBefore ? report : undefined;
  };
};

function loadScript(session: Session, script: (...scope: unknown[]) => void): Hooks {
  adoptBootEntities();
  restoreState();
  restoreSettings();
  for (const name of session.boot.timers) runningTimers.add(name);
  const library = Object.freeze({ __esModule: true, ...sdk });
  const module = { exports: {} as Record<string, unknown> };
  script(module, module.exports, (name: unknown) => (name === "modyard/sdk" ? library : refuseRequire()));

  const hooks: Hooks = {};
  let bits = 0;
  for (const [bit, name] of HOOK_NAMES.entries()) {
    const hook = module.exports[name];
    if (hook === undefined) continue;
    if (typeof hook !== "function")
      throw new TypeError(`${name} must be a function, as in: export function ${name}() {}`);
    hooks[name] = hook as (event?: object) => unknown;
    bits |= 1 << bit;
  }
  session.header[Header.hooks] = bits;
  return hooks;
}

/** An error that leaves this function undoes the whole call. A hook's error is caught, unless its event is strict. */
function runCall(session: Session, hooks: Hooks, contacts: ContactReader, input: CallInput | undefined): void {
  const { header } = session;
  takeUpdates(input);
  session.phase = "hook";
  const ticks = header[Header.ticks] as number;
  let throws = 0;

  function run(index: number, name: HookName, event: GuestEvent | null): void {
    const hook = hooks[name];
    if (!hook) return;
    header[Header.event] = index;
    session.event = event ?? undefined;
    session.actingPlayer = event ? actingPlayerOf(event) : -1;
    try {
      refusePromise(name, hook(event ? argumentOf(event, index) : { dt: ticks * TICK_SECONDS, tick: session.tick }));
    } catch (error) {
      if (event?.[0] === "start" && event[3]) throw error;
      session.commands.push(throws++ < MAX_STACKS ? threw(index, name, error) : ["threw", index, name, "", ""]);
    }
    TrackedData.flush();
    if (header[Header.checksStateAfterEachEvent]) flushState();
  }

  let index = 0;
  contacts.rewind();
  for (const event of input?.events ?? []) {
    if (typeof event === "number") for (let left = event; left > 0; left--) run(index++, "on_contact", contacts.next());
    // An earlier hook of this call may have cancelled or replaced the timer.
    else if (event[0] === "timer" && changedTimers().has(event[1])) index++;
    else run(index++, hookOf(event[0]), event);
  }
  if (ticks > 0) run(index, "on_tick", null);
  header[Header.event] = -1;
  flushState();
}

function runBefore(session: Session, hooks: Hooks, { before, updates }: BeforeInput): void {
  session.phase = "before";
  rowAccess.isReadOnly = true;
  takeUpdates(updates);
  try {
    const decision = decide(before, (event) => {
      const result = hooks.on_before?.(event);
      if (result === false)
        throw new TypeError('returning false from on_before denies nothing; call event.deny("the reason")');
      refusePromise("on_before", result);
    });
    if (decision) session.commands.push(decision);
  } catch (error) {
    session.commands.push(threw(-1, "on_before", error));
  }
}

function takeUpdates(input: CallInput | undefined): void {
  catchUp(input);
  if (input) for (const name of input.expired) runningTimers.delete(name);
}

function refusePromise(hook: HookName, result: unknown): void {
  if (result instanceof Promise)
    throw new TypeError(`${hook} returned a promise, but hooks are synchronous; use timers.after() to wait`);
}

/** Only strings leave the isolate: a thrown object's getters are the mod's code, and must run under its timeout. */
function threw(event: number, hook: string, error: unknown): Command {
  try {
    const message =
      error instanceof Error ? withAdvice(`${error.name}: ${error.message}`, SDK_NAMES) : `threw ${show(error)}`;
    const stack = error instanceof Error ? String(error.stack) : "";
    return ["threw", event, hook, logLine(message), stack.slice(-MAX_LOG_LENGTH)];
  } catch {
    return ["threw", event, hook, "threw something that cannot be read", ""];
  }
}
