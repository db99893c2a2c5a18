import type { NetworkConfig } from "../content/config.ts";
import { chooseWorkshop } from "../content/find-mods.ts";
import { readChoices } from "../content/read-choices.ts";
import { isError } from "../formats/diagnostic.ts";
import { ContentError } from "../load/content-error.ts";
import type { LoadRequest } from "../load/load.ts";
import { runClock, type Stepped } from "./clock.ts";
import { type Listener, type ListenOptions, listen } from "./http/listen.ts";
import type { HostSession } from "./session.ts";

/** A session that runs in real time, and is open to peers. */
export interface Hosting<Open = Listener> {
  readonly session: HostSession;
  readonly listener: Open;
  /** Resolves when the session is over: with null after `close`, or with the error that ended it. */
  readonly closed: Promise<Error | null>;
  close(): Promise<void>;
}

type Closable = { close(): Promise<void> };

interface ServeOptions extends ListenOptions {
  readonly stepped?: Stepped;
}

/** Hosts a session over HTTP. Takes ownership: the session is closed when this fails, and when the hosting ends. */
export function serve(session: HostSession, { stepped, ...options }: ServeOptions = {}): Promise<Hosting> {
  return runSession(session, async () => listen(session, networkOf(session.loadRequest), options), stepped);
}

/** Reads `[network]` here, or a mod that had compromised the loader could choose the address and the password. */
function networkOf(request: LoadRequest): NetworkConfig {
  const { config, documents } = readChoices(chooseWorkshop(request.workshop), request);
  const diagnostics = documents.flatMap((document) => document.diagnostics);
  if (diagnostics.some(isError)) throw new ContentError(diagnostics);
  return config.network;
}

/** Like `serve`, but peers connect through whatever `open` returns. */
export async function runSession<Open extends Closable>(
  session: HostSession,
  open: () => Promise<Open>,
  stepped?: Stepped,
): Promise<Hosting<Open>> {
  const listener = await beginSession(session, open);
  const stop = new AbortController();
  const closed = runClock(session, stepped, stop.signal)
    .finally(async () => {
      await listener.close();
      await session.close();
    })
    .then(
      () => null,
      (error: Error) => error,
    );
  return {
    session,
    listener,
    closed,
    async close() {
      stop.abort();
      await closed;
    },
  };
}

/** Opens the listener, and then lets the session begin. If either fails, both are closed. */
export async function beginSession<Open extends Closable>(
  session: HostSession,
  open: () => Promise<Open>,
): Promise<Open> {
  let listener: Open | undefined;
  try {
    listener = await open();
    await session.begin();
    return listener;
  } catch (error) {
    await listener?.close();
    await session.close();
    throw error;
  }
}
