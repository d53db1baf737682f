import { median, quantile } from './samples.ts';

/** One line of the table. */
export interface Line {
  measure: string;
  samples: number[];
  unit?: string;
  /** The most that the median may be. A line with none is only reported. */
  atMost?: number;
  /** Judges the worst sample in place of the median. */
  isStrict?: boolean;
  /** The figures behind a ratio, or what else a reader needs. */
  note?: string;
}

export const figure = (value: number) =>
  value.toLocaleString('en', Math.abs(value) < 1 ? { maximumFractionDigits: 2 } : { maximumSignificantDigits: 3 });

/** The medians of a ratio's two sides. */
export const sidesOf = (over: number[], under: number[], unit: string) =>
  `${figure(median(over))} ÷ ${figure(median(under))} ${unit}`;

function cellsOf({ measure, samples, unit, atMost, isStrict, note = '' }: Line): string[] {
  const withUnit = (value: number) => (unit ? `${figure(value)} ${unit}` : `${Number(value.toFixed(3))}`);
  const spread = `${figure(quantile(samples, 0.25))} to ${figure(quantile(samples, 0.75))} (${samples.length})`;
  const judged = isStrict ? Math.max(...samples) : median(samples);
  const verdict = atMost === undefined ? ['', ''] : [`≤ ${withUnit(atMost)}`, judged <= atMost ? 'met' : '**missed**'];
  const worst = isStrict ? `worst ${withUnit(judged)}` : '';
  return [measure, withUnit(median(samples)), spread, ...verdict, [worst, note].filter(Boolean).join('; ')];
}

export function tableOf(lines: Line[]): string {
  const head = ['Measure', 'Median', 'Quartiles (samples)', 'Target', 'Result', 'Behind the figure'];
  return [head, head.map(() => '---'), ...lines.map(cellsOf)].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
