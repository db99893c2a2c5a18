import { createHash } from "node:crypto";
import type { PropInput } from "../../../../sdk/map-objects/loader-abi.ts";
import type { LimitsByMod } from "../../../content/config.ts";
import type { Mod } from "../../../content/content.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import type { LoadMonitor } from "../../../content/workshop.ts";
import { groupBy } from "../../../formats/multimap.ts";
import type { Engine } from "../../../sandbox/context.ts";
import { ScriptPlaces } from "../../../sandbox/script-places.ts";
import { ObjectScript, openEngine, type Reply } from "./object-script.ts";

/** The most characters of JSON to cache of one mod's replies for one map, since they stay in the loader's heap. */
const MOST_REMEMBERED = 4_000_000;

type ScriptedMod = Pick<Mod, "id" | "folder" | "script" | "settings" | "sounds" | "images">;

/** What a warm loader keeps of one map's builds. */
export interface BuildMemo {
  /** Texts that change whenever the map's ground does. */
  readonly ground: readonly string[];
  /** The replies, by the mod that built them. `fingerprint` covers everything that the mod's script could depend on. */
  readonly replies: Map<string, { readonly fingerprint: string; readonly replies: readonly Reply[] }>;
}

export type ScriptRunner = ReturnType<typeof scriptRunner>;

/** Runs `build` and `view` in the enabled mods' scripts. Each run has a fresh isolate, so that none depends on another. */
export function scriptRunner(enabled: readonly ScriptedMod[], rules: LimitsByMod, monitor: LoadMonitor) {
  const mods = new Map(enabled.map((mod) => [mod.id, mod]));
  let engine: Engine | undefined;
  // `take` is called once for each prop, mod by mod.
  return async <Prop extends PropInput & { readonly object: { readonly mod: string } }>(
    ask: "build" | "view",
    props: readonly Prop[],
    ground: Ground,
    take: (prop: Prop, reply: Reply, places: ScriptPlaces) => void,
    memo?: BuildMemo,
  ): Promise<void> => {
    for (const [id, own] of groupBy(props, ({ object }) => object.mod)) {
      const mod = mods.get(id);
      if (!mod?.script) throw new Error(`${id} declares map objects, yet has no script`);
      const places = new ScriptPlaces(mod, mod.script);
      const abandoned = monitor.abandoned.get(id);
      if (abandoned) {
        for (const prop of own) take(prop, { threw: { message: abandoned.message, stack: "" }, log: "" }, places);
        continue;
      }
      const limits = rules.modLimits[id] ?? rules.limits;
      const inputs = own.map(inputOf);
      const known = [ask, inputs, mod.settings, mod.sounds, mod.images, limits, [...mods.keys()]];
      const fingerprint = memo ? fingerprintOf([mod.script.code, JSON.stringify(known), ...memo.ground]) : "";
      const earlier = memo?.replies.get(id);
      if (earlier?.fingerprint === fingerprint) {
        for (const [index, reply] of earlier.replies.entries()) take(own[index] as Prop, reply, places);
        continue;
      }
      engine ??= await openEngine();
      monitor.nowReading({ mod: id, file: places.entry });
      const environment = { mod: { ...mod, script: mod.script }, limits, mods: new Set(mods.keys()), ground };
      const script = new ObjectScript(engine, environment);
      try {
        let index = 0;
        let replies: Reply[] | undefined = memo && [];
        let size = 0;
        for (const reply of script.ask(ask, inputs)) {
          take(own[index++] as Prop, reply, places);
          if (replies) size += JSON.stringify(reply).length;
          // A busy machine may have caused a failure, so failures are not remembered.
          if ("threw" in reply || size > MOST_REMEMBERED) replies = undefined;
          replies?.push(reply);
        }
        if (replies) memo?.replies.set(id, { fingerprint, replies });
      } finally {
        script.close();
        monitor.nowReading(null);
      }
    }
  };
}

function fingerprintOf(texts: readonly string[]): string {
  const hash = createHash("sha256");
  for (const text of texts) hash.update(`${text.length} `).update(text);
  return hash.digest("hex");
}

function inputOf({ kind, seed, fields, placement, position, yaw, scale }: PropInput): PropInput {
  return { kind, seed, fields, placement, position, yaw, scale };
}
