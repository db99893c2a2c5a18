export type { SpawnerReport } from "../features/spawners/report.ts";
export type { Replay } from "../server/recording/replay.ts";
export type { Service } from "../server/services/types.ts";
export type { HookFigures } from "../wire/dev.ts";
export { replaySession } from "./replay-session.ts";
export type { SessionOptions } from "./session-options.ts";
export { startSession, type TestSession } from "./start-session.ts";
export type { JoinOptions, SeenEntity, TestPlayer } from "./test-player.ts";
