import { mod } from "../../support/write-mods.ts";
import { timeColdLoads } from "../suite/cold-loads.ts";
import { writeWorkshop } from "../suite/mods.ts";

const SCRIPT = `import { box, defineMapObject } from "modyard/sdk";
import * as z from "zod/mini";
const part = (height) => ({ shape: box({ size: [0.2, height, 0.2] }), offset: [0, height / 2, 0] });
defineMapObject("post", {
  fields: z.strictObject({ height: z._default(z.number(), 2) }),
  build: ({ fields }) => ({ collider: part(fields.height) }),
});
defineMapObject("alarm", { build() { throw new Error("a map that is not chosen was built"); } });`;

const mapOf = (props) =>
  JSON.stringify({ legend: { g: "grass" }, cellSize: 4, cells: Array(100).fill("g".repeat(100)), props });

/** Loads a map of scripted posts. With `isVaried`, no two have the same height, so none shares another's collider. */
export async function measure({ props: count, isVaried, runs }) {
  const heightOf = (index) => (isVaried ? 1 + index / 2 ** 17 : 2);
  const entries = Array.from({ length: count }, (_, index) => {
    const position = [(index % 400) - 200, ((index / 400) % 250) - 125];
    return [`p${index}`, { kind: "post", position, ...(isVaried && { fields: { height: heightOf(index) } }) }];
  });
  const workshop = writeWorkshop(
    mod("bench:props", "", SCRIPT, {
      "maps/posts.json": mapOf(Object.fromEntries(entries)),
      "maps/other.json": mapOf({ alarm: { kind: "alarm", position: [0, 0] } }),
    }),
  );
  return timeColdLoads({ workshop, map: "posts" }, runs, ({ map, archetypes }) => {
    const isBuilt = ({ archetype }, index) => archetypes[archetype].form.pieces[0].shape.size[1] === heightOf(index);
    const built = map.props.filter(isBuilt).length;
    if (built !== count) throw new Error(`only ${built} of ${count} props have their collider`);
  });
}
