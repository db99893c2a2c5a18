import type { SceneAsset } from "../../content/content.ts";

/** The same for two scenes exactly when they were read from the same bytes. */
export function sceneKey({ hash, references }: SceneAsset): string {
  return JSON.stringify([hash, references]);
}
