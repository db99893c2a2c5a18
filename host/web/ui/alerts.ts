import type { Diagnostic } from "../../formats/diagnostic.ts";
import { appendBounded, byId, element } from "../../page/dom.ts";

const MAX_WARNINGS = 4;
const WARNING_MS = 20_000;
const MAX_DIAGNOSTICS = 20;

export function showWarning(text: string): void {
  console.warn(text);
  const warning = element("p", "", text);
  warning.addEventListener("click", () => warning.remove());
  setTimeout(() => warning.remove(), WARNING_MS);
  appendBounded(byId("warnings"), warning, MAX_WARNINGS);
}

/** Shows the latest edit's problems over the running game. An empty list hides them. */
export function showDiagnostics(diagnostics: readonly Diagnostic[]): void {
  const shown = diagnostics.slice(0, MAX_DIAGNOSTICS).map(describe);
  const more = diagnostics.length - shown.length;
  if (more > 0) shown.push(element("p", "", `And ${more} more, which the terminal lists.`));
  byId("diagnostics").hidden = diagnostics.length === 0;
  byId("diagnostics").replaceChildren(...shown);
}

function describe({ severity, code, message, file, line, column, excerpt, hint }: Diagnostic): HTMLElement {
  const title = element("h3", "", element("span", "code", `${severity}[${code}]`), " ", message);
  const isOfWholeFile = line === 1 && column === 1 && !excerpt;
  const place = element("p", "place", isOfWholeFile ? file : `${file}:${line}:${column}`);
  const article = element("article", severity, title, place);
  if (excerpt) {
    const { text, length } = excerpt;
    const [start, end] = [column - 1, column - 1 + length];
    article.append(
      element("pre", "", text.slice(0, start), element("mark", "", text.slice(start, end)), text.slice(end)),
    );
  }
  if (hint) article.append(element("p", "", `Hint: ${hint}`));
  return article;
}
