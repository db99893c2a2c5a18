import { build } from "../../scripts/build.ts";

// Child processes run from dist/, so it must match the source under test.
export default build;
