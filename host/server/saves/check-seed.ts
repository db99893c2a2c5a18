import { switchMap, worldIn } from "../../checkpoints/switch-map.ts";
import { plainText } from "../../formats/plain-text.ts";
import type { Loaded } from "../../load/load.ts";
import type { SaveRecord } from "../../saves/records.ts";
import { SaveError } from "../../saves/save-error.ts";

interface Request {
  readonly save?: string | undefined;
  readonly seed?: number | undefined;
  readonly isDefaultSave?: boolean | undefined;
}

/**
 * A world keeps the seed that it began with. Returns a warning if another is asked for. It throws instead if the user gave a
 * seed and no save, and so may expect a new world.
 */
export function checkSeed(
  records: readonly SaveRecord[],
  { content, config }: Loaded,
  request: Request,
): string | null {
  const { seed } = config.session;
  const kept = seed === null ? undefined : worldIn(switchMap(records, content.map.name, seed).records)?.seed;
  if (kept === undefined || kept === seed) return null;
  const fact = plainText(
    `The world in ${request.save} began with the seed ${kept}, so it cannot have the seed ${seed}.`,
  );
  const remedy = "To begin anew, add --fresh, which backs the save up first";
  if (request.isDefaultSave && request.seed !== undefined)
    throw new SaveError(`${fact} To go on with it, leave --seed out. ${remedy}; or add --no-save.`);
  return `${fact} It goes on as it is. ${remedy}.`;
}
