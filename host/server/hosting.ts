import { runClock } from "./clock.ts";
import { type Listener, type ListenOptions, listen } from "./listen.ts";
import type { Session } from "./session.ts";

/** A session that runs in real time, and is open to peers. */
export interface Hosting {
  readonly session: Session;
  readonly listener: Listener;
  /** Resolves when the session is over: with null after `close`, or with the error that ended it. */
  readonly closed: Promise<Error | null>;
  close(): Promise<void>;
}

export interface ServeOptions extends ListenOptions {
  /** Called after each step, and awaited before the next. */
  stepped?(): Promise<void> | undefined;
}

/** Takes the session over: it is closed when this fails, and when the hosting ends. */
export async function serve(session: Session, { stepped, ...options }: ServeOptions = {}): Promise<Hosting> {
  const listener = await listen(session, session.loaded.config.network, options).catch(async (error: unknown) => {
    await session.close();
    throw error;
  });
  await session.begin().catch(async (error: unknown) => {
    await listener.close();
    await session.close();
    throw error;
  });
  const stop = new AbortController();
  const closed = runClock((ticks) => session.step(ticks, false).then(stepped), stop.signal)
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
