// Remedies for mistakes that V8 only reports. `modyard check` gives the same ones.

const HUD = "a script runs on the host and not in a page; use player.showHud() or player.showPanel()";

/** Globals that are absent and must stay so, since code tests for them with `typeof`. */
export const ABSENT_GLOBALS: ReadonlyMap<string, string> = new Map([
  ["performance", "use Date.now(), which follows the ticks"],
  ["structuredClone", "use JSON.parse(JSON.stringify(value))"],
  ["process", "a mod has none of Node; for the host's choices, declare [settings] in mod.toml"],
  ["crypto", "use Math.random(), which the session seeds"],
  ["localStorage", 'use storage from "modyard/sdk"'],
  ["Intl", "format it yourself, with toFixed() and padStart()"],
  ["document", HUD],
  ["window", HUD],
  ["alert", "use player.say()"],
]);

/** By "Class.property", else by class. */
const READ_ONLY: ReadonlyMap<string, string> = new Map([
  ["Player.position", "use player.teleport([x, y, z])"],
  ["Player.yaw", "use player.teleport(player.position, { yaw })"],
  ["Player.seat", "use player.sit(entity) or player.stand()"],
  ["Entity.id", 'use entity.setId("name")'],
  ["Entity.alive", "use entity.despawn()"],
  ["Entity.animation", 'use entity.play("name")'],
  ["Entity.attachedTo", "use entity.attach(holder)"],
  ["Player", "keep what is yours in state or storage, by player.id"],
  ["Entity", "keep what is yours in entity.data"],
]);

/** What other engines call things. */
const OTHER_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(destroy|remove|kill|free|queue_free)$/, "an entity is removed with despawn()"],
  [/^[gs]et(Pos|Rot|Col|Sca|Vel)/, "an entity has plain properties, as in entity.position = [x, y, z]"],
  [/^(tell|sendMessage|message|chat)$/, "a player is told something with say()"],
];

export function readOnlyAdvice(kind: string, property: string): string | undefined {
  return READ_ONLY.get(`${kind}.${property}`) ?? READ_ONLY.get(kind);
}

/** Adds a remedy to one of the engine's own messages, if there is one for it. */
export function withAdvice(message: string, sdkNames: readonly string[]): string {
  const [, missing] = /^ReferenceError: (\w+) is not defined$/.exec(message) ?? [];
  const [, method = ""] = /^TypeError: .{0,200}\.(\w+) is not a function$/.exec(message) ?? [];
  const advice =
    missing === undefined
      ? OTHER_NAMES.find(([pattern]) => pattern.test(method))?.[1]
      : sdkNames.includes(missing)
        ? `add import { ${missing} } from "modyard/sdk"`
        : ABSENT_GLOBALS.get(missing);
  return advice === undefined ? message : `${message}; ${advice}`;
}

/**
 * Makes a wrong assignment to an instance of this class throw with a remedy. Only an unknown property reaches the proxy
 * at the end of the prototype chain, so correct assignments cost nothing.
 */
export function adviseOnAssignments(kind: "Entity" | "Player", prototype: object): void {
  const writable: string[] = [];
  let last = prototype;
  for (let at = prototype; at !== Object.prototype; at = Object.getPrototypeOf(at)) {
    last = at;
    for (const [name, { get, set }] of Object.entries(Object.getOwnPropertyDescriptors(at))) {
      if (set) writable.push(name);
      if (set || !get) continue;
      Object.defineProperty(at, name, {
        set() {
          throw new TypeError(`${kind.toLowerCase()}.${name} is read-only; ${readOnlyAdvice(kind, name)}`);
        },
      });
    }
  }
  const refuse = (_: object, key: string | symbol): never => {
    const name = String(key);
    const meant = writable.find((each) => each.slice(0, 3) === name.slice(0, 3).toLowerCase());
    const own = kind === "Entity" ? `keep your own as entity.data.${name}` : READ_ONLY.get(kind);
    throw new TypeError(
      `${kind.toLowerCase()}.${name} does not exist; ${meant ? `did you mean "${meant}"? If not, ` : ""}${own}`,
    );
  };
  Object.setPrototypeOf(last, new Proxy({}, { set: refuse }));
}
