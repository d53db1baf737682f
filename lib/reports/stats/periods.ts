export type Unit = 'hour' | 'day' | 'week' | 'month' | 'year';

export interface Periods {
  unit: Unit;
  /** When each period begins, by the local calendar. */
  starts: number[];
}

const MOST_PERIODS = 36;

/** The start of the period `count` after the one that holds `date`. Weeks begin on Monday. */
const STEPS: Record<Unit, (date: Date, count: number) => number> = {
  // Hours are added as time, since a change of clocks skips or repeats one on the calendar.
  hour: (date, count) =>
    +date + count * 3600_000 - (date.getMinutes() * 60 + date.getSeconds()) * 1000 - date.getMilliseconds(),
  day: (date, count) => +new Date(date.getFullYear(), date.getMonth(), date.getDate() + count),
  week: (date, count) => STEPS.day(date, 7 * count - ((date.getDay() + 6) % 7)),
  month: (date, count) => +new Date(date.getFullYear(), date.getMonth() + count),
  year: (date, count) => +new Date(date.getFullYear() + count, 0),
};

/** The start of the period that holds `at`, or of the one `count` after it. */
export function startOf(unit: Unit, at: number, count = 0): number {
  return STEPS[unit](new Date(at), count);
}

/** Covers `first` to `last` in the finest unit that a chart has room for. */
export function periodsOf(first: number, last: number): Periods {
  const date = new Date(first);
  const unit = (Object.keys(STEPS) as Unit[]).find((each) => STEPS[each](date, MOST_PERIODS) > last) ?? 'year';
  const starts: number[] = [];
  while (STEPS[unit](date, starts.length) <= last) starts.push(STEPS[unit](date, starts.length));
  return { unit, starts };
}
