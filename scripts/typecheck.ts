// `npm run typecheck`: the source that runs on Node, what runs in a browser, and each bundled mod as its own project.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { GENERATED } from "../host/content/names.ts";
import { locateMods } from "../host/load/sharing/locate-mod.ts";
import { writeTypings } from "../host/load/typings/write-typings.ts";
import { bundledWorkshop } from "../host/runtime/package-paths.ts";
import { build } from "./build.ts";
import { addIsolatedVm, runTsc } from "./dev-tools.ts";

/** Our own mods are held to the flags of the rest of the source. */
const STRICT = {
  extends: "./tsconfig.json",
  compilerOptions: {
    noUncheckedIndexedAccess: true,
    exactOptionalPropertyTypes: true,
    noFallthroughCasesInSwitch: true,
    verbatimModuleSyntax: true,
    skipLibCheck: false,
  },
  files: ["types.d.ts", "url.d.ts"],
  exclude: ["../**/*.test.ts"],
};

await Promise.all([build(), addIsolatedVm()]);
const { mods } = locateMods(undefined, bundledWorkshop);
const typed = new Set((await writeTypings(mods)).mods.map(({ id }) => id));
const modProjects = mods.filter(({ id }) => typed.has(id)).map(({ folder }) => join(folder, GENERATED, "strict.json"));
for (const project of modProjects) {
  writeFileSync(project, JSON.stringify(STRICT));
  // zod's declarations name this type, which a mod's globals lack.
  writeFileSync(join(project, "../url.d.ts"), "interface URL {}");
}

const projects = ["tsconfig.json", "host/web/tsconfig.json", ...modProjects];
if (projects.map((project) => runTsc(["--project", project])).includes(false)) process.exitCode = 1;
