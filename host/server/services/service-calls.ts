import { copyOfJson } from "../../../sdk/json.ts";
import { logLine, MAX_MESSAGE_KB } from "../../../sdk/rules.ts";
import { plainText } from "../../formats/plain-text.ts";
import { messageOf, quote } from "../../formats/wording.ts";
import { ANSWER_TICKS, type Answer, type FromHost, type ToHost } from "../../sandbox/host-messages.ts";
import { type Ticking, type TokenBucket, tokenBuckets } from "../peers/token-bucket.ts";
import type { Service } from "./types.ts";

/** How long a call is remembered: until it has timed out, and a checkpoint has that. */
const KEPT_TICKS = ANSWER_TICKS + 120;
/** The rate limit on the lines about one mod's failed calls. */
const LOG_RATE = { burst: 10, perSecond: 0.1 };

export interface ServiceOwner extends Ticking {
  log(level: "warn" | "error", message: string): void;
}

interface Call {
  /** By `ServiceCalls.#age`. */
  readonly madeAt: number;
  /** The world's tick, until a checkpoint has the call. Only until then can a recovery repeat it. */
  unsavedTick: number | undefined;
  answer?: Answer;
}

/** Calls the embedding program's services, each once however often a recovery repeats the request. */
export class ServiceCalls {
  readonly #services: ReadonlyMap<string, Service>;
  readonly #owner: ServiceOwner;
  readonly #send: (message: FromHost) => void;
  readonly #logRateOf: (mod: string) => TokenBucket;
  /** By id, oldest first. */
  readonly #calls = new Map<string, Call>();
  #running: Promise<void>[] = [];
  /** The ticks that have been played. Unlike the world's tick, nothing sets it back. */
  #age = 0;

  constructor(services: Readonly<Record<string, Service>>, owner: ServiceOwner, send: (message: FromHost) => void) {
    this.#services = new Map(Object.entries(services));
    this.#owner = owner;
    this.#send = send;
    this.#logRateOf = tokenBuckets(LOG_RATE, owner);
  }

  /** Call after each step, before its messages are handled. */
  stepped(ticks: number): void {
    this.#age += ticks;
    if (this.#running.length > 0) this.#running = [];
    for (const [id, { madeAt }] of this.#calls) {
      if (this.#age - madeAt <= KEPT_TICKS) break;
      this.#calls.delete(id);
    }
  }

  /** The calls that the last step began. None rejects. */
  get running(): readonly Promise<void>[] {
    return this.#running;
  }

  checkpointed(tick: number): void {
    for (const call of this.#calls.values()) if ((call.unsavedTick ?? tick) <= tick) call.unsavedTick = undefined;
  }

  handle(message: Exclude<ToHost, { kind: "reply" }>): void {
    const { call: id, mod } = message;
    const send = (answer: Answer): void => this.#send({ kind: "answer", call: id, mod, ...answer });
    // After a reset or a rollback, a new call can have the id of one that is saved.
    if (message.kind === "call" && this.#calls.get(id)?.unsavedTick === undefined) this.#calls.delete(id);
    const known = this.#calls.get(id);
    if (known?.answer) send(known.answer);
    // An earlier host made this call. The service may have done its work, so it is not called again.
    if (!known && message.kind === "waiting") send({ value: null, error: "failed" });
    if (known || message.kind === "waiting") return;
    const call: Call = { madeAt: this.#age, unsavedTick: message.tick };
    this.#calls.set(id, call);
    this.#running.push(
      this.#run(message).then((answer) => {
        call.answer = answer;
        if (this.#calls.get(id) === call) send(answer);
      }),
    );
  }

  async #run({ mod, name, data }: Extract<ToHost, { kind: "call" }>): Promise<Answer> {
    const service = this.#services.get(name);
    const log = (level: "warn" | "error", message: string): void => {
      if (this.#logRateOf(mod).take()) this.#owner.log(level, logLine(plainText(message)));
    };
    if (!service) {
      const remedy = 'A program gives services with the option "services" of startHost or startSession.';
      log("warn", `${mod} asks for the service ${quote(name)}, which this host does not have. ${remedy}`);
      return { value: null, error: "absent" };
    }
    try {
      return { value: copyOfJson((await service(data, { mod })) ?? null, "its answer", MAX_MESSAGE_KB), error: null };
    } catch (error) {
      log("error", `The service ${quote(name)} failed on a request of ${mod}: ${messageOf(error)}`);
      return { value: null, error: "failed" };
    }
  }
}
