import { FULL_SKY_LIGHT, type SpawnCondition } from "../population.ts";

/** One bit for each level of sky light. */
const ANY_LIGHT = 2 ** (FULL_SKY_LIGHT + 1) - 1;

/** Whether some block and some sky light meet the condition. `isThere` narrows the blocks that it names. */
export function canHold(condition: SpawnCondition, isThere: (block: string) => boolean = () => true): boolean {
  // To a condition, all the blocks that it does not name are alike, and null stands for them.
  const blocks = [null, ...new Set(blocksIn(condition).filter(isThere))];
  return blocks.some((block) => lightsThatHold(condition, block) !== 0);
}

export function blocksIn(condition: SpawnCondition): string[] {
  if (condition.kind === "surface_block") return [condition.block];
  return condition.kind === "sky_light" ? [] : [condition.of].flat().flatMap(blocksIn);
}

function lightsThatHold(condition: SpawnCondition, block: string | null): number {
  switch (condition.kind) {
    case "all":
      return condition.of.reduce((lights, part) => lights & lightsThatHold(part, block), ANY_LIGHT);
    case "any":
      return condition.of.reduce((lights, part) => lights | lightsThatHold(part, block), 0);
    case "not":
      return ANY_LIGHT ^ lightsThatHold(condition.of, block);
    case "surface_block":
      return condition.block === block ? ANY_LIGHT : 0;
    case "sky_light":
      return ((2 << condition.atMost) - 1) & ~((1 << condition.atLeast) - 1);
  }
}
