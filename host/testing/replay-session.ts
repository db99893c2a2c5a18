import { checkHostOptions } from "../server/check-options.ts";
import { type Replay, replay } from "../server/recording/replay.ts";

/**
 * Plays the players' recorded inputs to their end, with the mods as they are now.
 *
 * @example
 * const replay = await replaySession("lost-key.rec");
 * expect(replay.logs.filter(({ level }) => level === "error")).toEqual([]);
 */
export async function replaySession(
  file: string,
  options: { readonly workshop?: string | undefined } = {},
): Promise<Replay> {
  checkHostOptions(options, ["workshop"]);
  return replay(file, { workshop: options.workshop });
}
