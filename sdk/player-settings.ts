import type { CameraSetting } from "./camera-settings.ts";
import type { Animation } from "./fields.ts";
import type { Vec3 } from "./vectors.ts";

/** What one mod has set on a player. A key that is left out is not set. */
export interface PlayerSettings {
  speed?: number;
  spawnPoint?: Vec3;
  color?: string;
  /** An entity's uid. */
  body?: number;
  camera?: CameraSetting;
  frozen?: true;
  animation?: Animation;
}

export type SettingName = keyof PlayerSettings;
export type SettingValue<Name extends SettingName> = NonNullable<PlayerSettings[Name]>;

/** Whether giving the setting a value takes the right to move the player. Taking one's own value back never does. */
export const TAKES_AUTHORITY: Readonly<Record<SettingName, boolean>> = {
  speed: true,
  spawnPoint: true,
  color: false,
  body: true,
  camera: true,
  frozen: true,
  animation: false,
};

export const SETTING_NAMES = Object.keys(TAKES_AUTHORITY) as SettingName[];

/** The animations of a player to whom no mod has given a body. */
export const AVATAR_ANIMATIONS = ["idle", "walk", "jump", "sit", "wave", "lie"] as const;
