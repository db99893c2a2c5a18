import * as ast from "typescript/ast";
import type { Checker, Symbol as TsSymbol, Type } from "typescript/sync";

/** Where things lie in the file system that the compiler is shown. */
export const VIRTUAL = {
  root: "/modyard",
  sdk: "/modyard/sdk",
  zod: "/modyard/zod",
  mods: "/modyard/mods",
  declarations: "/modyard/declarations.d.ts",
} as const;

/** Whether the SDK or the generated typings declare it. Only there do types say for sure what happens at run time. */
export function isFromSdk(symbol: TsSymbol | undefined): boolean {
  const isOurs = (path: string) => path.startsWith(`${VIRTUAL.sdk}/`) || path === VIRTUAL.declarations;
  return symbol?.declarations.some(({ path }) => isOurs(path)) ?? false;
}

/** Whether it is the `name`, `data` or another member of what `on_before` and `on_after` are given. */
export function isOfProposal(symbol: TsSymbol | undefined): boolean {
  return symbol?.declarations.some(({ path }) => path === `${VIRTUAL.sdk}/proposals.d.ts`) ?? false;
}

/** Whether JavaScript's standard library declares a symbol, such as `Math`. */
export function isBuiltIn(symbol: TsSymbol | undefined): boolean {
  return symbol?.declarations.some(({ path }) => !path.startsWith(`${VIRTUAL.root}/`)) ?? false;
}

export function sdkExports(checker: Checker): readonly TsSymbol[] {
  const sdk = checker.getSymbolOfSourceFile(`${VIRTUAL.sdk}/index.d.ts`);
  return sdk ? checker.getExportsOfModule(sdk) : [];
}

export function isSettings(type: Type, checker: Checker): boolean {
  const settings = sdkExports(checker).find(({ name }) => name === "settings");
  return settings !== undefined && checker.getTypeOfSymbol(checker.getAliasedSymbol(settings)).id === type.id;
}

/** The members of a union, or the type alone. */
export function membersOf(type: Type): readonly Type[] {
  return type.isUnionType() ? type.getTypes() : [type];
}

export function stringsOf(type: Type | undefined): string[] {
  return (type ? membersOf(type) : []).flatMap((member) => (member.isStringLiteralType() ? [member.value] : []));
}

/** The symbol that a name or a property refers to, following imports and destructuring. */
export function symbolOf(node: ast.Node, checker: Checker): TsSymbol | undefined {
  const symbol = checker.getSymbolAtLocation(ast.isPropertyAccessExpression(node) ? node.name : node);
  const [handle] = symbol?.declarations ?? [];
  if (symbol && handle?.kind === ast.SyntaxKind.ImportSpecifier) return checker.getAliasedSymbol(symbol);
  const element = handle?.kind === ast.SyntaxKind.BindingElement ? handle.resolve() : undefined;
  if (!element || !ast.isBindingElement(element) || !ast.isObjectBindingPattern(element.parent)) return symbol;
  const key = element.propertyName ?? element.name;
  return key && ast.isIdentifier(key) ? checker.getTypeAtLocation(element.parent).getProperty(key.text) : symbol;
}

/** The function or property of the SDK that this value is handed to, alone or within a literal. */
export function sdkReceiverOf(value: ast.Node, checker: Checker): TsSymbol | undefined {
  let node = value;
  while (CONTAINERS.has(node.parent.kind)) node = node.parent;
  const { parent } = node;
  const isAssigned = ast.isBinaryExpression(parent) && parent.right === node && isAssignment(parent);
  const target = isAssigned ? parent.left : ast.isCallExpression(parent) ? parent.expression : undefined;
  // A variable that was taken from the SDK's object is the author's own to assign.
  if (!target || target === node || (isAssigned && !ast.isPropertyAccessExpression(target))) return undefined;
  const symbol = symbolOf(target, checker);
  return isFromSdk(symbol) ? symbol : undefined;
}

export function isAssignment(node: ast.BinaryExpression): boolean {
  return node.operatorToken.kind === ast.SyntaxKind.EqualsToken;
}

const CONTAINERS: ReadonlySet<ast.SyntaxKind> = new Set([
  ast.SyntaxKind.ParenthesizedExpression,
  ast.SyntaxKind.ConditionalExpression,
  ast.SyntaxKind.ArrayLiteralExpression,
  ast.SyntaxKind.ObjectLiteralExpression,
  ast.SyntaxKind.PropertyAssignment,
  ast.SyntaxKind.ShorthandPropertyAssignment,
]);
