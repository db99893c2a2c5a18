// The JSON in a recording. As with saves (checkpoints/saved-forms.ts), these schemas are the format, and use no type of
// the running code.
import * as z from "zod";
import { list } from "../../checkpoints/saved-forms.ts";

const [number, text] = [z.number(), z.string()];

// biome-ignore format: a table
const limits = z.record(z.enum([
  "cpuMs", "burstMs", "callMs", "heapMb", "entities", "colliders", "collisionTriangles", "overlaps", "stateKb", "dataKb",
  "totalDataKb", "storageKb", "timers", "signalsPerTick", "touchesPerTick", "logLinesPerSecond",
]), number);

const session = z.strictObject({
  name: text,
  seed: number.nullable(),
  contentCheck: z.enum(["hash", "version"]),
  viewDistance: number,
  movesPerSend: number,
  // Version 1 calls the plain build "default".
  physics: z.enum(["default", "plain", "simd"]).transform((build) => (build === "default" ? "plain" : build)),
  admins: list(text),
  // From version 2 on.
  tickMs: number.exactOptional(),
  isTickMsGiven: z.boolean().exactOptional(),
  memoryMb: number.exactOptional(),
  logKbPerSecond: number.exactOptional(),
});

/** What a replay needs of a mod besides its files: what the host chose for it, and a way to tell whether it has changed. */
const mod = z.strictObject({
  id: text,
  settings: z.record(text, z.union([z.boolean(), number, text])),
  actions: list(z.strictObject({ id: text, key: text, label: text })),
  commands: list(z.strictObject({ id: text, name: text, help: text })),
  fingerprint: text,
});

/** `Start` in simulation/link.ts says what the keys mean. */
export type RecordedStart = z.infer<typeof recordedStart>;
export const recordedStart = z.strictObject({
  rules: z.strictObject({
    session,
    limits,
    modLimits: z.record(text, limits),
    grants: list(
      z.strictObject({
        mod: text,
        movePlayers: z.boolean(),
        changeEntitiesOf: list(text),
        moderate: z.boolean().exactOptional(),
        environment: z.boolean().exactOptional(),
        services: list(text).exactOptional(),
      }),
    ),
  }),
  seed: number,
  reason: z.enum(["restore", "reload"]),
  peers: list(z.strictObject({ peer: number, id: text, name: text })),
  disabled: list(text),
  epoch: number,
  reset: list(text).exactOptional(),
  mods: list(mod),
  map: text,
  /** Absent in the recordings of 0.1.0. `build` tells apart the commits that have one version. */
  release: z.strictObject({ version: text, build: text, platform: text }).exactOptional(),
});
