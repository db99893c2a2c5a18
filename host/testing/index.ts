export { type SessionOptions, startSession, type TestSession } from "./start-session.ts";
export type { JoinOptions, SeenEntity, TestPlayer } from "./test-player.ts";
