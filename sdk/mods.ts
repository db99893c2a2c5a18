import { checkKeys, checkModId, checkName, checkOneOf, describe } from "./checks.ts";
import type { Published, RequestData, RequestName, SignalData, SignalName } from "./declarations.ts";
import { copyOfJson, deepFreeze, type Json } from "./json.ts";
import {
  GRANT_NAMES,
  type GrantName,
  HOST_ID,
  MAX_MESSAGE_KB,
  MAX_MESSAGES_KB_PER_TICK,
  MAX_PUBLISHED_KB,
} from "./rules.ts";
import { perCall, session } from "./runtime/session.ts";

const sent = perCall(() => ({ count: 0, size: 0 }));
const publishedValues = perCall(() => new Map<string, unknown>());
let requestsMade = 0;
let declaredServices: readonly string[] | undefined;

/**
 * Messages to other mods. Each arrives in `on_signal` on the next tick, in the order of sending, with the sender's id.
 *
 * @example
 * signals.send("goal", { team: "red" });
 * signals.send("reset", null, { to: "ada:ball" });
 */
export const signals = {
  /** Sends a signal to every other mod that has `on_signal`, or only to the mod that `to` names. */
  send<Name extends SignalName>(name: Name, data?: SignalData<Name>, options: { to?: string } = {}): void {
    const { to } = checkKeys(options, "the options", ["to"]);
    const message = [
      checkName(name, "a signal's name"),
      copyOfJson(data ?? null, "a signal's data", MAX_MESSAGE_KB),
    ] as const;
    const target = to === undefined ? null : checkModId(to);
    countMessage(message[1]);
    session().emit(["signal", target, ...message]);
  },
} as const;

/**
 * The other mods in the session.
 *
 * @example
 * if (mods.has("ada:bank")) mods.request("ada:bank", "charge", { player: player.id, amount: 10 });
 * if (mods.may("services")) mods.request("host", "scores", { player: player.id, score: 10 });
 */
export const mods = {
  /** This mod's own id. In a library, it is the id of the mod that imports it. */
  get self(): string {
    return session().boot.mod;
  },

  /** The id of the session's gamemode: the one mod that the host has put in charge of the rules. */
  get gamemode(): string {
    return session().boot.gamemode;
  },

  /** Whether a mod is enabled and still running. */
  has(mod: string): boolean {
    return session().ask("hasMod", checkModId(mod));
  },

  /** Whether the host has given this mod a grant, such as one that it asks for under `[asks]`. */
  may(grant: GrantName): boolean {
    return session().ask("may", checkOneOf(grant, "a grant", GRANT_NAMES));
  },

  /**
   * Sends a request, which the other mod answers in its `on_signal`. Exactly one `on_reply` follows, with the number that
   * this returns, even if that mod is absent, throws or is disabled. With "host" for the mod, it calls a service of the
   * program that embeds the host. That takes `services` under `[declares]`, and the grant `services`.
   */
  request<Mod extends string, Name extends RequestName<Mod>>(
    mod: Mod,
    name: Name,
    data?: RequestData<Mod, Name>,
  ): number {
    const message = [
      mod === HOST_ID ? HOST_ID : checkModId(mod),
      mod === HOST_ID ? checkService(name) : checkName(name, "a request's name"),
      copyOfJson(data ?? null, "a request's data", MAX_MESSAGE_KB),
    ] as const;
    countMessage(message[2]);
    session().emit(["request", ...message, session().actingPlayer]);
    return session().boot.nextRequest + requestsMade++;
  },

  /** Replaces the one value of this mod that other mods can `read`. It is saved with the world. */
  publish(value: Published): void {
    const copy = copyOfJson(value, "the published value", MAX_PUBLISHED_KB);
    session().emit(["publish", JSON.stringify(copy)]);
    publishedValues().set(session().boot.mod, deepFreeze(copy));
  },

  /** What a mod has published, frozen; undefined if it has published nothing or is not running. */
  read<Mod extends string>(mod: Mod): Readonly<Published<Mod>> | undefined {
    const values = publishedValues();
    if (!values.has(mod)) {
      const json = session().ask("published", checkModId(mod));
      values.set(mod, json === null ? undefined : deepFreeze(JSON.parse(json)));
    }
    return values.get(mod) as Readonly<Published<Mod>> | undefined;
  },
} as const;

function checkService(name: unknown): string {
  const declared = declaredServices ?? session().ask("services");
  declaredServices = declared;
  if (declared.includes(name as string)) return name as string;
  throw new TypeError(
    `this mod does not declare the service ${describe(name)}; add it to services = [...] under [declares] in mod.toml`,
  );
}

function countMessage(data: Json): void {
  sent().size += JSON.stringify(data).length;
  if (sent().size > MAX_MESSAGES_KB_PER_TICK * 1024) {
    throw new RangeError(
      `a mod can send ${MAX_MESSAGES_KB_PER_TICK} KB of signals and requests in a tick; spread them over several`,
    );
  }
  const limit = session().boot.limits.signalsPerTick;
  if (sent().count++ < limit) return;
  throw new RangeError(
    `a mod can send ${limit} signals and requests in a tick; put more into each, or raise signals_per_tick under [limits] in server.toml`,
  );
}
