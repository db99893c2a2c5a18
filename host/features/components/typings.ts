import { typeOfField } from "../../../sdk/component-changes.ts";
import type { ReadMod } from "../../content/loading/load-step.ts";
import { block, literal } from "../../formats/type-text.ts";
import { COMPONENTS } from "./declare.ts";

const JSON_TYPE = 'import("modyard/sdk").Json';
const TABLE_TYPE = `{ [key: string]: ${JSON_TYPE} }`;
const JSON_TYPES: Readonly<Record<string, string>> = { array: `${JSON_TYPE}[]`, object: TABLE_TYPE };

/** The `components` member of a mod's `Declarations`. A mod that cannot be read may have any component. */
export function declareComponentTypes(own: ReadMod, dependencies: ReadonlyMap<string, ReadMod | undefined>): string[] {
  const others = [...dependencies].flatMap(([id, other]) =>
    other ? membersOf(other, `${id}/component/`) : [`[name: \`${id}/component/\${string}\`]: ${TABLE_TYPE};`],
  );
  return block(
    "components: {",
    [...membersOf(own, ""), ...membersOf(own, `${own.mod.id}/component/`), ...others],
    "};",
  );
}

function membersOf({ mod }: ReadMod, prefix: string): string[] {
  return mod.manifest.get(COMPONENTS).map(({ id, defaults }) => {
    const fields = Object.entries(defaults).map(([field, value]) => {
      const type = typeOfField(value);
      return `${literal(field)}: ${JSON_TYPES[type] ?? type}`;
    });
    // The type {} would accept any key.
    return `${literal(prefix + id)}: { ${fields.join("; ") || "[key: string]: never"} };`;
  });
}
