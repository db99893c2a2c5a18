import { element, setText } from "../../page/dom.ts";
import { describeHook, METRIC_TITLES, METRICS, type Profile, showFigure } from "../../wire/dev.ts";

const PLOT = { width: 160, height: 44 } as const;

interface Row {
  readonly element: HTMLElement;
  readonly cells: readonly { readonly figure: HTMLElement; readonly plot: HTMLCanvasElement }[];
}

/** A row for each mod that uses anything. The plots of one column share a scale, so that mods can be compared. */
export class ProfilePanel {
  readonly element: HTMLElement;
  readonly #body = element("tbody");
  readonly #hooks = element("pre", "dev-hooks");
  readonly #rows = new Map<string, Row>();
  readonly #reset: (mod: string) => void;

  constructor(reset: (mod: string) => void) {
    const titles = ["Mod", ...METRICS.map((metric) => METRIC_TITLES[metric]), ""].map((text) =>
      element("th", "", text),
    );
    const table = element("table", "", element("thead", "", element("tr", "", ...titles)), this.#body);
    this.element = Object.assign(element("section", "card dev-profile", table, this.#hooks), { hidden: true });
    this.#reset = reset;
  }

  show({ mods, hooks }: Profile): void {
    setText(this.#hooks, hooks.map((hook) => `${hook.event}: ${hook.mod} ${describeHook(hook)}`).join("\n"));
    const busy = mods.filter((mod) => METRICS.some((metric) => mod[metric].some((value) => value > 0)));
    const peaks = METRICS.map((metric) => Math.max(...busy.map((mod) => Math.max(...mod[metric]))) || 1);
    // Rows stay where they are, or a button would move away under the pointer.
    for (const [id, row] of this.#rows)
      if (!busy.some((mod) => mod.id === id) && this.#rows.delete(id)) row.element.remove();
    for (const mod of busy) {
      const { cells } = this.#rows.get(mod.id) ?? this.#addRow(mod.id);
      for (const [index, metric] of METRICS.entries()) {
        const { figure, plot } = cells[index] as Row["cells"][number];
        setText(figure, showFigure(metric, mod[metric].at(-1) ?? 0));
        plot.title = `Peak: ${showFigure(metric, Math.max(...mod[metric]))}`;
        draw(plot, mod[metric], peaks[index] as number);
      }
    }
  }

  #addRow(mod: string): Row {
    const cells = METRICS.map(() => ({ figure: element("span"), plot: Object.assign(element("canvas"), PLOT) }));
    const button = element("button", "", "Reset");
    button.addEventListener("click", () => {
      // With the focus on the button, Space would press it again.
      button.blur();
      this.#reset(mod);
    });
    const figures = cells.map(({ figure, plot }) => element("td", "", figure, plot));
    const row = { element: element("tr", "", element("th", "", mod), ...figures, element("td", "", button)), cells };
    this.#rows.set(mod, row);
    this.#body.append(row.element);
    return row;
  }
}

function draw(plot: HTMLCanvasElement, values: readonly number[], peak: number): void {
  const { width, height } = PLOT;
  const pen = plot.getContext("2d");
  if (!pen) return;
  pen.reset();
  Object.assign(pen, { strokeStyle: "#ffc53d", fillStyle: "#ffc53d40", lineWidth: 2, lineJoin: "round" });
  for (const [index, value] of values.entries())
    pen.lineTo((index / Math.max(1, values.length - 1)) * width, height - 1 - (value / peak) * (height - 3));
  pen.stroke();
  pen.lineTo(width, height);
  pen.lineTo(0, height);
  pen.fill();
}
