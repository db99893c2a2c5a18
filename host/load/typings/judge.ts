import * as ast from "typescript/ast";
import type { Diagnostic as Complaint, Program } from "typescript/sync";
import type { Fault } from "../../formats/diagnostic.ts";
import { judgeComparison, judgeExport, judgeGlobal, judgeKey, judgeProperty } from "./judge-names.ts";
import { judgeArguments, judgeMisuse, judgeValue } from "./judge-values.ts";
import type { Case } from "./type-faults.ts";
import { typeWarning } from "./type-faults.ts";

/** By the compiler's code. It has many more, about code that is loose and may well run. */
const JUDGES: readonly (readonly [(found: Case) => Fault | undefined, ...codes: number[]])[] = [
  [judgeGlobal, 2304, 2552, 2570, 2580, 2581, 2582, 2583, 2584, 2591, 2592, 2593, 18004],
  [judgeExport, 1192, 2305, 2459, 2460, 2613, 2614, 2724],
  [judgeProperty, 2339, 2551, 2568, 2576],
  [judgeKey, 2353, 2561],
  [judgeComparison, 2367, 2678],
  [judgeValue, 2322, 2345, 2559, 2739, 2740, 2741, 2769, 2820],
  [judgeArguments, 2554, 2555],
  [judgeMisuse, 2348, 2349, 2540, 2673, 6234],
];

/** A file's own imports, which the bundler has judged by its own rules. */
const UNRESOLVED_IMPORT = new Set([2307, 2732]);

/**
 * What `check` makes of a complaint. A wrong name, or a call that must throw, is an error; a contradiction that may run
 * is a warning; and code that is merely loose passes in silence.
 */
export function judge(complaint: Complaint, program: Program, file: string): Fault | undefined {
  const { code, pos, end } = complaint;
  if (file.endsWith(".d.ts")) return UNRESOLVED_IMPORT.has(code) ? undefined : typeWarning(complaint);
  const [judgeCase] = JUDGES.find(([, ...codes]) => codes.includes(code)) ?? [];
  const source = judgeCase && program.getSourceFile(file);
  if (!source) return undefined;
  let node = ast.getTokenAtPosition(source, pos);
  while (node.end < end && node.parent) node = node.parent;
  const fault = judgeCase({ complaint, node, checker: program.getProject().checker });
  if (fault?.severity === "warning") return /\.m?ts$/.test(file) ? fault : undefined;
  return fault && isCaught(node) ? { ...fault, severity: "warning" } : fault;
}

function isCaught(node: ast.Node): boolean {
  for (let inner = node; inner.parent; inner = inner.parent) {
    const { parent } = inner;
    if (ast.isTryStatement(parent) && parent.tryBlock === inner && parent.catchClause) return true;
  }
  return false;
}
