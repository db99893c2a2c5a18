import { randomInt } from "node:crypto";
import type { ReplyError } from "../../../sdk/abi.ts";
import { checkKeys, checkModId, checkName } from "../../../sdk/checks.ts";
import { copyOfJson, type Json } from "../../../sdk/json.ts";
import { MAX_MESSAGE_KB } from "../../../sdk/rules.ts";
import { type Config, mayCallService } from "../../content/config.ts";
import type { Content } from "../../content/content.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { plainText } from "../../formats/plain-text.ts";
import { quote } from "../../formats/wording.ts";
import { ANSWER_TICKS, type Answer, type FromHost, type ToHost } from "../../sandbox/host-messages.ts";
import type { Input } from "../../simulation/link.ts";
import { ServiceCalls, type ServiceOwner } from "./service-calls.ts";
import type { Service } from "./types.ts";

const WHY: Record<ReplyError, string> = {
  absent: "it is not running",
  failed: "it threw or overran, or the session ended",
  unanswered: "it did not call reply() in its on_signal",
  busy: "it has too many requests at once",
};

export type Incoming = ToHost | { readonly kind: "checkpoint"; readonly tick: number };

interface Owner extends ServiceOwner {
  readonly loaded: { readonly config: Config; readonly content: Pick<Content, "mods"> };
}

/** The embedding program's side of its messages to and from mods. All that it sends goes in as a step's inputs. */
export class ModMessenger {
  readonly #owner: Owner;
  readonly #calls: ServiceCalls;
  readonly #requests = new Map<number, { ticksLeft: number; settle(answer: Answer): void }>();
  /** The absent mods that a signal was sent to. Each is warned of once. */
  readonly #unknown = new Set<string>();
  #outgoing: Input[] = [];
  #incoming: Incoming[] = [];
  /** It starts at random, because a save can hold an earlier host's request, whose reply must not match a new one. */
  #nextRequest = randomInt(1, 2 ** 47);
  #isClosed = false;

  constructor(services: Readonly<Record<string, Service>>, owner: Owner) {
    this.#owner = owner;
    this.#calls = new ServiceCalls(services, owner, (message) => this.#send(message));
  }

  /** The service calls that the last step began. */
  get running(): readonly Promise<void>[] {
    return this.#calls.running;
  }

  signal(name: string, data?: Json, options: { to?: string } = {}): void {
    const given = checkKeys(options, "the options", ["to"]).to;
    const to = given === undefined ? null : checkModId(given);
    this.#sendSignal(to, name, data, 0);
    if (to === null || this.#unknown.has(to)) return;
    const ids = this.#owner.loaded.content.mods.map(({ id }) => id);
    if (ids.includes(to)) return;
    this.#unknown.add(to);
    const hint = didYouMean(to, ids, `the mods are ${ids.join(", ")}`);
    this.#owner.log("warn", plainText(`The signal ${quote(name)} is for ${to}, which is not in this session; ${hint}`));
  }

  /** Throws at once for wrong arguments. */
  request(mod: string, name: string, data?: Json): Promise<Json> {
    const request = this.#nextRequest++;
    this.#sendSignal(checkModId(mod), name, data, request);
    return new Promise((resolve, reject) => {
      const settle = ({ value, error: code }: Answer): void => {
        this.#requests.delete(request);
        if (code === null) resolve(value);
        else reject(Object.assign(new Error(`${mod} did not answer ${quote(name)}: ${WHY[code]}.`), { code }));
      };
      this.#requests.set(request, { ticksLeft: ANSWER_TICKS, settle });
    });
  }

  takeInputs(): Input[] {
    return this.#outgoing.splice(0);
  }

  /** The message waits for the end of a step, so that a start that fails calls no service. */
  receive(message: Incoming): void {
    this.#incoming.push(message);
  }

  stepped(ticks: number): void {
    this.#calls.stepped(ticks);
    for (const message of this.#incoming.splice(0)) {
      if (message.kind === "checkpoint") this.#calls.checkpointed(message.tick);
      else if (message.kind === "reply") this.#requests.get(message.request)?.settle(message);
      // The simulation has checked the grant, but a mod may have compromised that process.
      else if (message.kind === "waiting" || mayCallService(this.#owner.loaded.config, message.mod, message.name))
        this.#calls.handle(message);
    }
    // A rollback can lose a request.
    for (const request of this.#requests.values()) {
      request.ticksLeft -= ticks;
      if (request.ticksLeft < 0) request.settle({ value: null, error: "unanswered" });
    }
  }

  /** Fails the requests that wait. Returns the inputs that no step has taken, which belong in the last checkpoint. */
  close(): Input[] {
    this.#isClosed = true;
    for (const { settle } of this.#requests.values()) settle({ value: null, error: "failed" });
    return this.takeInputs().filter(
      (input) => input.kind === "host" && (input.message.kind === "answer" || input.message.request === 0),
    );
  }

  #sendSignal(to: string | null, name: string, data: Json | undefined, request: number): void {
    if (this.#isClosed) throw new Error("This session has been closed.");
    const checked = { name: checkName(name, "the name"), data: copyOfJson(data ?? null, "the data", MAX_MESSAGE_KB) };
    this.#send({ kind: "signal", to, ...checked, request });
  }

  #send(message: FromHost): void {
    if (!this.#isClosed) this.#outgoing.push({ kind: "host", peer: 0, message });
  }
}
