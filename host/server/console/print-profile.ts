import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { plainText } from "../../formats/plain-text.ts";
import { describeHook, METRIC_TITLES, METRICS, type Profile, showFigure } from "../../wire/dev.ts";

const BARS = "▁▂▃▄▅▆▇█";
const FIGURE_WIDTH = 10;
const MAX_ROWS = 12;
const NO_SAMPLE = "The profile has no sample yet.";

/** A table of the busiest mods. Beside each latest figure is its history, scaled from zero to its own peak. */
export function renderProfile(
  { ticks, mods, hooks }: Profile,
  columns: number = process.stdout.columns || 120,
): string {
  if (ticks.length === 0) return NO_SAMPLE;
  const { rows, footer } = selectRows(mods, hooks);
  const idWidth = Math.max(3, ...rows.map(({ id }) => id.length));
  const room = Math.floor((columns - 1 - idWidth) / METRICS.length) - FIGURE_WIDTH - 2;
  const width = Math.max(3, Math.min(room, 30, ticks.length));
  const line = (first: string, cells: readonly (readonly [string, string])[]): string =>
    [first.padEnd(idWidth), ...cells.map(([text, plot]) => `${text.padStart(FIGURE_WIDTH)} ${plot.padEnd(width)}`)]
      .join(" ")
      .trimEnd();
  const seconds = (tick = 0): string => (tick / TICKS_PER_SECOND).toFixed(1);
  return [
    `Profile, from ${seconds(ticks[0])} s to ${seconds(ticks.at(-1))} s:`,
    line(
      "Mod",
      METRICS.map((metric) => [METRIC_TITLES[metric], ""]),
    ),
    ...rows.map((mod) =>
      line(
        mod.id,
        METRICS.map((metric) => [showFigure(metric, mod[metric].at(-1) ?? 0), sparkline(mod[metric], width)]),
      ),
    ),
    ...footer,
  ].join("\n");
}

/** The profile for chat, whose font cannot align a table. */
export function listProfile({ ticks, mods, hooks }: Profile): string[] {
  if (ticks.length === 0) return [NO_SAMPLE];
  const { rows, footer } = selectRows(mods, hooks);
  const lines = rows.map((mod) => {
    const figures = METRICS.map((metric) => `${METRIC_TITLES[metric]} ${showFigure(metric, mod[metric].at(-1) ?? 0)}`);
    return `${mod.id}: ${figures.join(", ")}. Highest CPU ${showFigure("cpuMs", Math.max(...mod.cpuMs))}`;
  });
  return ["Profile, with the busiest mod first:", ...lines, ...footer];
}

function selectRows(mods: Profile["mods"], hooks: Profile["hooks"]): { rows: Profile["mods"]; footer: string[] } {
  const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
  const busy = mods.filter((mod) => METRICS.some((metric) => sum(mod[metric]) > 0));
  const rows = busy.sort((a, b) => sum(b.cpuMs) - sum(a.cpuMs)).slice(0, MAX_ROWS);
  const footer = [
    ...(busy.length > rows.length ? [`And ${busy.length - rows.length} more, which use less CPU.`] : []),
    ...(hooks.length > 0 ? ["Hooks:"] : []),
    ...hooks.map((hook) => plainText(`  ${hook.event}: ${hook.mod} ${describeHook(hook)}`)),
  ];
  return { rows, footer };
}

/** Where several values share a column it shows the highest, so that no spike is lost. */
export function sparkline(values: readonly number[], width: number): string {
  const count = Math.min(width, values.length);
  const peak = Math.max(...values) || 1;
  const start = (column: number): number => Math.floor((column * values.length) / count);
  return Array.from({ length: count }, (_, column) => {
    const highest = Math.max(...values.slice(start(column), start(column + 1)));
    return BARS[Math.round((highest / peak) * (BARS.length - 1))];
  }).join("");
}
