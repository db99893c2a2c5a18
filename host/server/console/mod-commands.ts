import { GREYBOX } from "../../content/names.ts";
import { counted } from "../../formats/wording.ts";
import { describeStatus } from "../summaries.ts";
import { type ConsoleCommand, type ConsoleContext, modNamed } from "./command.ts";
import { printReload } from "./print-reload.ts";
import { renderSpawners } from "./print-spawners.ts";

export const MOD_COMMANDS: readonly ConsoleCommand[] = [
  {
    usage: "mods",
    help: "list the mods, whether each runs, and their errors",
    async run({ hosting: { session } }) {
      const heldBack = await session.request("heldBack");
      const { content, leftOut } = session.loaded;
      return [
        ...content.mods.map(({ id, version }) => `${id} ${version}: ${describeStatus(session, id, heldBack)}`),
        ...leftOut.map((id) => `${id}: broken, and left out`),
      ];
    },
  },
  {
    usage: "spawners [KEY]",
    help: "show how each spawner is doing, and why it is not spawning",
    run: async ({ hosting }, rest) => renderSpawners((await hosting.session.request("reports")).spawners, rest),
  },
  {
    usage: "reload",
    help: "read the workshop again and restart the mods; the world is kept",
    run: (context) => reload(context, []),
  },
  {
    usage: "reset MOD",
    help: "remove a mod's entities, state and timers, and run its init again",
    run: (context, rest) => reload(context, [modNamed(context, rest || context.resetTarget(), "reset")]),
  },
  { usage: "disable MOD", help: "stop a mod and take its entities away; its data is kept", run: disable },
  { usage: "enable MOD", help: "bring a disabled mod back, with its entities and data", run: enable },
];

async function reload(context: ConsoleContext, reset: readonly string[]): Promise<string[]> {
  const outcome = await context.reload(reset);
  if (context.caller === "terminal") return [];
  const lines: string[] = [];
  const add = (text: string): void => void lines.push(...text.trimEnd().split("\n"));
  // A diagnostic has the host's paths, and quotes a line that may be server.toml's password.
  const hidden = context.caller === "admin" ? outcome.diagnostics.length : 0;
  if (hidden > 0)
    add(
      `The workshop has ${counted(hidden, "problem")}. On the host, "modyard check" shows ${hidden > 1 ? "them" : "it"}.`,
    );
  printReload({ log: add, error: add }, hidden > 0 ? { ...outcome, diagnostics: [] } : outcome);
  if (outcome.held && context.caller === "program") throw new Error(lines.join("\n"));
  return lines;
}

async function disable(context: ConsoleContext, rest: string): Promise<string[]> {
  const { session } = context.hosting;
  const mod = modNamed(context, rest, "disable");
  const wasDisabled = session.disabled.has(mod);
  if (!wasDisabled) await session.disable(mod);
  const running = session.loaded.content.mods.filter(({ id }) => !session.disabled.has(id));
  const needing = running.filter(({ needs }) => needs.includes(mod)).map(({ id }) => id);
  const patched = running.filter(({ patchedBy }) => patchedBy?.[mod]).map(({ id }) => id);
  const done = wasDisabled ? `${mod} is disabled already` : `Disabled ${mod}`;
  const goOn = needing.length === 1 ? "needs it, and goes on" : "need it, and go on";
  return [
    `${done}. Its data is kept. To bring it back: enable ${mod}`,
    needing.length > 0 && `${needing.join(", ")} ${goOn} without it, unless disabled too. Requests to it get "absent".`,
    patched.length > 0 && `Its patches of ${patched.join(", ")} stay until it is excluded.`,
    howToKeepDisabled(context, mod),
  ].filter((line) => line !== false);
}

function howToKeepDisabled({ hosting: { session } }: ConsoleContext, mod: string): string {
  const { mods, gamemode, map } = session.loaded.content;
  // Load order puts a mod after all that it needs.
  const excluded = new Set([mod]);
  for (const { id, needs } of mods) if (needs.some((need) => excluded.has(need))) excluded.add(id);
  const restart = "It runs again when the host restarts.";
  if (mod === GREYBOX) return `${restart} It cannot be excluded.`;
  const ids = [...excluded];
  const steps = [
    `add ${ids.map((id) => `"${id}"`).join(", ")} to exclude = [...] under [session] in server.toml`,
    session.loadRequest.mods?.some((id) => excluded.has(id)) && `leave ${ids.length > 1 ? "them" : "it"} out of --mods`,
    excluded.has(gamemode) && "choose another gamemode",
    ids.some((id) => map.name.startsWith(`${id}/`)) && "choose another map",
  ];
  return `${restart} To keep it off, ${steps.filter(Boolean).join(", and ")}.`;
}

async function enable(context: ConsoleContext, rest: string): Promise<string[]> {
  const { session } = context.hosting;
  if (session.loaded.leftOut.includes(rest))
    throw new Error(`${rest} is broken, and was left out. Mend what "modyard check" shows, and then type reload.`);
  const mod = modNamed(
    context,
    rest,
    "enable",
    "To add a mod to the session, enable it in server.toml and type reload.",
  );
  if (!session.disabled.has(mod)) return [`${mod} is running already.`];
  const [failure] = await session.enable(mod);
  if (failure)
    throw new Error(
      `${mod} stays disabled, since ${failure.mod || "the world"} could not start again: ${failure.problem}`,
    );
  if (session.disabled.has(mod)) throw new Error(`${mod} could not start: ${session.faults.get(mod)?.last}`);
  const needs = session.loaded.content.mods.find(({ id }) => id === mod)?.needs ?? [];
  const missing = needs.filter((id) => session.disabled.has(id));
  return [`Enabled ${mod}.`, ...missing.map((id) => `It needs ${id}, which is still disabled.`)];
}
