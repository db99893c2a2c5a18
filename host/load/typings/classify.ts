import * as ast from "typescript/ast";
import type { Program, Diagnostic as TsDiagnostic } from "typescript/sync";
import type { Fault } from "../../formats/diagnostic.ts";
import { classifyComparison, classifyExport, classifyGlobal, classifyKey, classifyProperty } from "./classify-names.ts";
import { classifyArguments, classifyMisuse, classifyValue } from "./classify-values.ts";
import { type TypeIssue, typeWarning } from "./type-faults.ts";

/** By the compiler's error code. Other codes are ignored: they flag loosely typed code that may well run. */
const CLASSIFIERS: readonly (readonly [(found: TypeIssue) => Fault | undefined, ...codes: number[]])[] = [
  [classifyGlobal, 2304, 2552, 2570, 2580, 2581, 2582, 2583, 2584, 2591, 2592, 2593, 18004],
  [classifyExport, 1192, 2305, 2459, 2460, 2613, 2614, 2724],
  [classifyProperty, 2339, 2551, 2568, 2576],
  [classifyKey, 2353, 2561],
  [classifyComparison, 2367, 2678],
  [classifyValue, 2322, 2345, 2559, 2739, 2740, 2741, 2769, 2820],
  [classifyArguments, 2554, 2555],
  [classifyMisuse, 2348, 2349, 2540, 2673, 6234],
];

/** The codes for an unresolved import. They are ignored, because the bundler checks imports by its own rules. */
const UNRESOLVED_IMPORT = new Set([2307, 2732]);

/**
 * What `check` makes of a diagnostic. A wrong name, or a call that must throw, is an error; a contradiction that may
 * run is a warning; and code that is only loosely typed is not reported.
 */
export function classify(diagnostic: TsDiagnostic, program: Program, file: string): Fault | undefined {
  const { code, pos, end } = diagnostic;
  if (file.endsWith(".d.ts")) return UNRESOLVED_IMPORT.has(code) ? undefined : typeWarning(diagnostic);
  const [classifier] = CLASSIFIERS.find(([, ...codes]) => codes.includes(code)) ?? [];
  const source = classifier && program.getSourceFile(file);
  if (!source) return undefined;
  let node = ast.getTokenAtPosition(source, pos);
  while (node.end < end && node.parent) node = node.parent;
  const fault = classifier({ diagnostic, node, checker: program.getProject().checker });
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
