import { Header } from "../abi.ts";
import { checkJson, checkSize } from "../json.ts";
import { session } from "./session.ts";

type Plain = Record<string, unknown>;

const written = new Set<TrackedData>();
const behindProxies = new WeakMap<object, object>();

/** An entity's `data`, behind proxies that notice a write at any depth, so that only what changed is sent to the host. */
export class TrackedData implements ProxyHandler<Plain> {
  readonly #uid: number;
  readonly #proxies = new WeakMap<object, Plain>();
  #root: Plain;
  #savedSize: number;

  /** `json` is what the host has, if anything. */
  constructor(uid: number, json: string | null) {
    this.#uid = uid;
    this.#root = JSON.parse(json ?? "{}") as Plain;
    this.#savedSize = json?.length ?? 0;
  }

  /** Sends what has been written since the last time. Throws when one is over its limit. */
  static flush(): void {
    if (written.size === 0) return;
    const all = [...written];
    written.clear();
    const { header, boot } = session();
    const { dataKb, totalDataKb } = boot.limits;
    for (const data of all) {
      const json = JSON.stringify(checkJson(data.#root, "data"));
      const remedy = "keep less on it, or raise data_kb under [limits] in server.toml";
      session().emit(["data", data.#uid, checkSize(json, "an entity's data", dataKb, remedy)]);
      const growth = json.length - data.#savedSize;
      const total = (header[Header.dataSize] as number) + growth;
      header[Header.dataSize] = total;
      data.#savedSize = json.length;
      if (growth > 0 && total > totalDataKb * 1024) {
        throw new RangeError(
          `all entities' data together is over its limit of ${totalDataKb} KB; keep less, or raise total_data_kb under [limits] in server.toml`,
        );
      }
    }
  }

  get value(): Plain {
    return this.#proxyOf(this.#root);
  }

  replace(root: Plain): void {
    this.#touch();
    this.#root = root;
  }

  discard(): void {
    written.delete(this);
  }

  get(target: Plain, key: string | symbol): unknown {
    const value: unknown = Reflect.get(target, key);
    const nested = typeof value === "object" && value !== null && Object.hasOwn(target, key);
    return nested && !Object.isFrozen(target) ? this.#proxyOf(value as Plain) : value;
  }

  set(target: Plain, key: string | symbol, value: unknown): boolean {
    const plain = behindProxies.get(value as object) ?? value;
    checkJson({ [key]: plain }, "data");
    this.#touch();
    return Reflect.set(target, key, plain);
  }

  deleteProperty(target: Plain, key: string | symbol): boolean {
    this.#touch();
    return Reflect.deleteProperty(target, key);
  }

  #touch(): void {
    session().requireHook();
    written.add(this);
  }

  #proxyOf(target: Plain): Plain {
    const known = this.#proxies.get(target);
    if (known) return known;
    const plain = (behindProxies.get(target) ?? target) as Plain;
    const proxy = new Proxy(plain, this);
    this.#proxies.set(target, proxy);
    behindProxies.set(proxy, plain);
    return proxy;
  }
}
