import type { LogLevel } from "../../sdk/abi.ts";
import type { Diagnostic } from "../formats/diagnostic.ts";
import { checkHostOptions, SESSION_OPTIONS } from "./check-options.ts";
import { HostConsole } from "./console/host-console.ts";
import { serve } from "./hosting.ts";
import { Profiler } from "./profiler.ts";
import type { HostControls, Service } from "./services/types.ts";
import { HostSession } from "./session.ts";
import { modStatuses } from "./summaries.ts";

export interface Log {
  /** The mod that wrote it, or that it is about; "" for the host's own. */
  readonly mod: string;
  readonly level: LogLevel;
  /** One line, with no control characters. */
  readonly message: string;
  readonly tick: number;
}

/** All but the last two are the flags of `modyard host` with the same names. */
export interface HostOptions {
  readonly workshop?: string | undefined;
  /** A server.toml's path, or its contents as an object. */
  readonly config?: string | Readonly<Record<string, unknown>> | undefined;
  readonly mods?: readonly string[] | undefined;
  readonly map?: string | undefined;
  readonly seed?: number | undefined;
  /** The file that keeps the world, made if it does not exist. Left out, nothing outlasts the session. */
  readonly save?: string | undefined;
  /** A new file to record the session in, for `modyard replay`. */
  readonly record?: string | undefined;
  /** 0 picks a free one. */
  readonly port?: number | undefined;
  /** Loopback, unless this or server.toml says otherwise. */
  readonly bind?: string | undefined;
  /** By name: what mods can call with `mods.request("host", name, data)`, if they declare it and have the grant. */
  readonly services?: Readonly<Record<string, Service>> | undefined;
  /** Called with each line of the log. Left out, nothing is printed. */
  readonly onLog?: ((log: Log) => void) | undefined;
}

export interface Host extends HostControls {
  /** The address to open in a browser, and to give to `joinSession`. */
  readonly url: string;
  readonly port: number;
  /** The enabled mods, in load order. */
  readonly mods: readonly { readonly id: string; readonly status: "running" | "disabled" }[];
  /** The workshop's warnings, and the errors of mods that were left out. */
  readonly diagnostics: readonly Diagnostic[];
  /** Resolves when the session is over: with null after `close`, or with the error that ended it. */
  readonly closed: Promise<Error | null>;
  close(): Promise<void>;
}

/**
 * Hosts a session in real time. Rejects, with a message that is ready to print, when the workshop cannot be played; that
 * error has the faults as `diagnostics`.
 *
 * @example
 * const host = await startHost({ workshop: "./workshop", port: 0 });
 * console.log(host.url);
 * await host.close();
 */
export async function startHost(given: HostOptions = {}): Promise<Host> {
  checkHostOptions(given, [...SESSION_OPTIONS, "port", "bind", "onLog"]);
  const { onLog, ...options } = given;
  const session = await HostSession.open({ ...options, onLog: ({ fault: _, ...log }) => onLog?.(log) });
  const profiler = new Profiler(session);
  const hosting = await serve(session, { stepped: () => profiler.stepped() });
  const { listener, closed, close } = hosting;
  return {
    ...new HostConsole({ hosting, profiler, save: options.save }).controls,
    url: listener.url,
    port: listener.port,
    get mods() {
      return modStatuses(session);
    },
    diagnostics: session.loaded.diagnostics,
    closed,
    close,
  };
}
