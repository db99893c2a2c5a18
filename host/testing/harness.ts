import { setTimeout as sleep } from "node:timers/promises";
import { TICKS_PER_SECOND } from "../../sdk/abi.ts";
import { checkInteger, checkKeys } from "../../sdk/checks.ts";
import type { Json } from "../../sdk/json.ts";
import { mayCallService } from "../content/config.ts";
import { ContentError } from "../load/content-error.ts";
import type { NodePeer } from "../node-peer/node-peer.ts";
import { TaskQueue } from "../runtime/task-queue.ts";
import type { LogEntry } from "../sandbox/context.ts";
import type { GivenId } from "../sandbox/entity-data.ts";
import { applyReload } from "../server/apply-reload.ts";
import { HostConsole } from "../server/console/host-console.ts";
import { beginSession } from "../server/hosting.ts";
import { type Listener, listen } from "../server/http/listen.ts";
import { Profiler } from "../server/profiler.ts";
import type { HostControls } from "../server/services/types.ts";
import { HostSession } from "../server/session.ts";
import type { Log } from "../server/start-host.ts";
import { errorsAsLogs } from "../server/summaries.ts";
import type { Requests } from "../simulation/link.ts";
import type { SessionOptions } from "./session-options.ts";

/** So that a long step's packets reach the peers as it goes, and not all at its end. */
const TICKS_PER_BATCH = 60;
/** How long the next tick waits for the services that a tick has called, since a test's clock outruns any real work. */
const SERVICE_WAIT_MS = 250;
/** Tests ignore the workshop's own network settings. */
const PRIVATE = { port: 0, bind: "127.0.0.1", tls: null, banFile: null };

/** A session, its sockets and its peers, stepped in lockstep. */
export class Harness {
  readonly session: HostSession;
  readonly logs: Log[];
  readonly console: HostConsole;
  readonly peers = new Set<NodePeer>();
  /** Entity ids by uid. They are never sent to peers, so a test player reads them from the host. */
  ids = new Map<number, GivenId>();

  readonly #listener: Listener;
  readonly #queue = new TaskQueue();
  #epoch = 0;
  #closing: Promise<void> | undefined;

  private constructor(session: HostSession, listener: Listener, logs: Log[], save: string | undefined) {
    this.session = session;
    this.#listener = listener;
    this.logs = logs;
    // `quit` must not wait for the close, which may be queued behind a step that waits for the console.
    const hosting = { session, listener, close: async () => void this.close() };
    this.console = new HostConsole({ hosting, profiler: new Profiler(session), save });
  }

  /** `onFault` is called for each mod that throws, overruns or cannot load. */
  static async open(options: SessionOptions, onFault: (log: Log) => void = () => {}): Promise<Harness> {
    const logs: Log[] = [];
    const onLog = ({ fault, ...log }: LogEntry): void => {
      logs.push(log);
      if (fault) onFault(log);
    };
    const session = await HostSession.open({ ...options, defaultSeed: 1, lockstep: true, onLog });
    const faults = errorsAsLogs(session.loaded.diagnostics);
    logs.unshift(...faults);
    faults.forEach(onFault);
    const network = { ...session.loaded.config.network, ...PRIVATE };
    const listener = await beginSession(session, () => listen(session, network, { logsJoins: false, env: {} }));
    return new Harness(session, listener, logs, options.save);
  }

  get url(): string {
    return this.#listener.url;
  }

  /** Steps are queued, so that several players can act at once under `Promise.all`. */
  step(ticks: number): Promise<void> {
    return this.#queue.run(() => this.#step(checkInteger(ticks, "ticks", 0, Number.MAX_SAFE_INTEGER)));
  }

  async stepUntil(condition: () => unknown, pace: { within?: number; every?: number }): Promise<void> {
    checkKeys(pace, "the options", ["within", "every"]);
    const within = checkInteger(pace.within ?? 60 * TICKS_PER_SECOND, "within", 0, Number.MAX_SAFE_INTEGER);
    const every = checkInteger(pace.every ?? 1, "every", 1, Number.MAX_SAFE_INTEGER);
    for (let left = within; !(await condition()); left -= every) {
      if (left <= 0)
        throw new Error(`After ${within} ticks, ${condition} is still false. To wait longer, raise "within".`);
      await this.step(Math.min(left, every));
    }
  }

  /** See `Requests.askSystem`. Rejects with the system's own error. */
  async ask(...args: Parameters<Requests["askSystem"]>): Promise<unknown> {
    const answer = await this.session.request("askSystem", ...args);
    if ("error" in answer) throw new Error(answer.error);
    return answer.value;
  }

  reload(): Promise<void> {
    return this.#queue.run(async () => {
      // Deliver what peers have sent so far to the old version.
      await this.#step(0);
      const { session } = this;
      const hosting = { session, listener: this.#listener };
      const { held, diagnostics } = await applyReload(hosting, await session.load(), { force: true });
      await this.#step(0);
      if (held) throw new ContentError(diagnostics);
    });
  }

  /** Peers are up to date afterwards. */
  async command(line: string): Promise<string> {
    await this.step(0);
    const printed = await this.console.controls.command(line);
    await (this.#closing ?? this.step(0));
    return printed;
  }

  /** Steps until the mod has answered. */
  async request(...args: Parameters<HostControls["request"]>): Promise<Json> {
    let isSettled = false;
    const answer = this.session.messenger.request(...args);
    void Promise.allSettled([answer]).then(() => {
      isSettled = true;
    });
    await this.stepUntil(() => isSettled, {});
    return answer;
  }

  /** Brings `ids` up to date. */
  async readIds(): Promise<void> {
    const changed = await this.session.request("changedIds");
    // A recovery may give the uids of the last second to other entities.
    if (this.#epoch !== this.session.epoch) this.ids.clear();
    this.#epoch = this.session.epoch;
    for (const [uid, id] of changed) this.ids.set(uid, id);
  }

  close(): Promise<void> {
    this.#closing ??= this.#queue.run(async () => {
      await this.#listener.close();
      await this.session.close();
    });
    return this.#closing;
  }

  async #step(ticks: number): Promise<void> {
    if (this.#closing) throw new Error("This session has been closed. Await each call before session.close().");
    for (const peer of this.peers) if (peer.isLettingGo && ticks > 0) peer.walk(0, 0);
    await this.#sync();
    await this.console.finish();
    // With services, one tick at a time, so that an answer's tick does not depend on how a test groups its ticks.
    const { content, config } = this.session.loaded;
    const hasCallers = content.mods.some(({ id, services }) =>
      services?.some((name) => mayCallService(config, id, name)),
    );
    const most = hasCallers ? 1 : TICKS_PER_BATCH;
    let left = ticks;
    do {
      const batch = Math.min(left, most);
      left -= batch;
      if (this.session.loaded.content.map.ground.kind === "levels") await this.#stepWithLoads(batch, left === 0);
      else await this.session.step(batch, left === 0);
      await this.#awaitServices();
      await this.#sync();
    } while (left > 0);
    if (this.peers.size > 0) await this.readIds();
  }

  /** Each tick's loads are finished before the next, so a test does not depend on how it groups its ticks. */
  async #stepWithLoads(ticks: number, flush: boolean): Promise<void> {
    const { session } = this;
    let left = ticks;
    do {
      const now = session.hasPendingFiles ? 0 : Math.min(1, left);
      left -= now;
      session.input({ kind: "finish-loads", peer: 0 });
      await session.step(now, flush && left === 0);
    } while (left > 0 || session.hasPendingFiles);
  }

  async #awaitServices(): Promise<void> {
    const { running } = this.session.messenger;
    if (running.length === 0) return;
    const waiting = new AbortController();
    await Promise.race([Promise.all(running), sleep(SERVICE_WAIT_MS, null, { signal: waiting.signal })]);
    waiting.abort();
  }

  async #sync(): Promise<void> {
    await Promise.all([...this.peers].map((peer) => peer.sync()));
  }
}
