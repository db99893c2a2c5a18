import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** Where Modyard keeps what is the user's own and could not be made again. It may not exist yet. */
export function userFolder(env: NodeJS.ProcessEnv = process.env, platform: string = process.platform): string {
  if (env.MODYARD_HOME) return resolve(env.MODYARD_HOME);
  if (platform === "win32") return join(env.APPDATA || join(homedir(), "AppData", "Roaming"), "modyard");
  if (env.XDG_DATA_HOME && isAbsolute(env.XDG_DATA_HOME)) return join(env.XDG_DATA_HOME, "modyard");
  return join(env.HOME || homedir(), platform === "darwin" ? "Library/Application Support" : ".local/share", "modyard");
}
