import { isRecord } from "../../../sdk/checks.ts";
import { fetchJson } from "../../peer/download.ts";
import { LobbyRoute } from "../../wire/lobby.ts";

const ANSWER_MS = 2000;
const REFRESH_MS = 10_000;

/** The fleet's nodes, as a page remembers them for when its own has gone. */
export class Nodes {
  /** The lobby of the node that served this page. */
  readonly own: string;
  /** Resolves once the first list has come, or failed to. */
  readonly ready: Promise<void>;
  all: readonly string[] = [];
  /** The nodes that were up when the page loaded. Its content security policy allows requests to only these. */
  #askable: readonly string[] = [];

  constructor(own: string) {
    this.own = own;
    this.ready = this.refresh().then(() => {
      this.#askable = this.all;
    });
    setInterval(() => this.refresh(), REFRESH_MS);
  }

  /** Keeps the last list when the node does not answer. */
  async refresh(): Promise<void> {
    const node = { address: this.own, stallMs: ANSWER_MS };
    const body = await fetchJson(node, LobbyRoute.nodes, "The list of nodes").catch(() => undefined);
    if (isRecord(body) && Array.isArray(body.nodes)) this.all = body.nodes.filter((each) => /^https?:\/\//.test(each));
  }

  /** A lobby that is up and not draining. This page's own comes first. */
  async findLobby(): Promise<string | undefined> {
    const asked = [...new Set([this.own, ...this.#askable])];
    const states = await Promise.all(asked.map(healthOf));
    return asked[states.indexOf("ok")] ?? this.all.find((node) => !asked.includes(node));
  }
}

/** The `status` of its /healthz, if this browser can reach it. */
export async function healthOf(node: string): Promise<unknown> {
  try {
    const response = await fetch(new URL("healthz", node), { signal: AbortSignal.timeout(ANSWER_MS) });
    return (await response.json()).status;
  } catch {
    return undefined;
  }
}
