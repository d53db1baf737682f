// What the user has chosen to look at in a timeline: the range in view, the rows listed and the one selected.
import { useMemo, useState } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { changeAddress, useAddress } from '../ui/route';
import { fractionOf, panned, within, type Range } from './axis';
import type { Move } from './gestures';
import { nameOf } from './labels';
import { ancestorsOf, listed, rangeOf, type Row, type StepRow, type Tree } from './rows';
import { useScroller, type Scroller } from './scroller';

/** A range, or else what to keep in view as it changes: the whole session, the rows scrolled to, or one row. */
type Focus = Range | 'whole' | 'rows' | { id: string };

export interface StepFilter {
  text: string;
  /** A kind of span, or `failed`. */
  kind?: string;
}

export interface TimelineState {
  tree: Tree;
  /** The time up to which open rows are drawn, or 0 to leave them as stored. */
  now: number;
  whole: Range;
  view: Range;
  rows: Row[];
  scroller: Scroller;
  selected: Row;
  /** The runs that the user has collapsed, and the groups that they have expanded. */
  toggled: Set<string>;
  filter: StepFilter;
  isFiltered: boolean;
  /** The point that keys and buttons zoom about, as a fraction of the width: the selected row's start, if in view. */
  anchor: number;
  /** The range in view follows the rows in view. */
  isFollowing: boolean;
  toggleFollowing(): void;
  move: Move;
  /** With no row, the whole session. */
  fit(row?: Row): void;
  select(row: Row): void;
  /** Selects a row, and pans if it is out of view. */
  visit(row: Row): void;
  /** Selects a row and shows it in its run, undoing whatever hides it. */
  reveal(row: Row): void;
  toggle(row: Row): void;
  setToggled(toggled: Set<string>): void;
  setFilter(filter: StepFilter): void;
}

const MARGIN = 0.02;
/** In a run with more rows than this, bars would be too thin to read, so it opens zoomed to the rows in view. */
const MANY_ROWS = 60;

/** It opens on the run that started nearest to `runAt`, or else on the latest. */
export function useTimeline(tree: Tree, now: number, runAt = Infinity): TimelineState {
  const runs = useMemo(() => tree.rows.filter(({ run }) => run), [tree]);
  const whole = { from: 0, to: runs.reduce((end, run) => Math.max(end, rangeOf(run, now).to), 1) * (1 + MARGIN) };
  const [chosenFocus, setFocus] = useState<Focus>();
  const [selectedId, setSelectedId] = useState<string>();
  const [toggled, setToggled] = useState(new Set<string>());
  const address = useAddress();
  const filter = { text: address.get('step') ?? '', kind: address.get('kind') ?? undefined };
  const setFilter = ({ text, kind }: StepFilter): void => changeAddress({ step: text, kind });
  const keep = useMemo(() => matcher(filter), [filter.text, filter.kind]);
  const isFiltered = keep !== undefined;
  const rows = useMemo(() => listed(tree.runs, toggled, keep), [tree, toggled, keep]);

  const opened = tree.runs.reduce((a, b) => (Math.abs(a.at - runAt) < Math.abs(b.at - runAt) ? a : b));
  const focus = chosenFocus ?? (isFiltered ? 'whole' : opened.outline.length > MANY_ROWS ? 'rows' : { id: opened.id });
  const fitId = typeof focus === 'object' && 'id' in focus ? focus.id : undefined;
  const [selected = opened, fitted] = useMemo(
    () => [selectedId, fitId].map((wanted) => (wanted ? tree.rows.find(({ id }) => id === wanted) : undefined)),
    [tree, selectedId, fitId],
  );
  const scroller = useScroller(tree, rows, selected);

  const isFollowing = focus === 'rows';
  // An expanded run's bar is left out: it is far longer than the few steps in view.
  const followed = scroller.inView.filter(({ id, run, x }) => (run ? toggled.has(id) : x !== undefined));
  const framed = (isFollowing ? followed : fitted ? [fitted] : []).map((row) => rangeOf(row, now));
  const view = within(isRange(focus) ? focus : framed[0] ? around(framed) : whole, whole.to);
  const start = fractionOf(rangeOf(selected, now).from, view);

  const move: Move = (change) =>
    setFocus((before = focus) => {
      const next = within(change(isRange(before) ? before : view), whole.to);
      return next.to - next.from >= whole.to ? 'whole' : next;
    });
  const fit = (row?: Row): void => setFocus(row ? { id: row.id } : 'whole');
  const toggleFollowing = (): void => setFocus(isFollowing ? view : 'rows');

  function select({ id }: Row): void {
    setSelectedId(id);
    // Pins the view, which would otherwise jump to each new run.
    if (!isFiltered) setFocus((before = focus) => before);
  }

  function visit(row: Row): void {
    select(row);
    const { from, to } = rangeOf(row, now);
    if (isFollowing || (to > view.from && from < view.to)) return;
    if (row.run) fit(row);
    else move((before) => panned(before, fractionOf(from, before) - 0.25));
  }

  function reveal(wanted: Row): void {
    const isListed = rows.includes(wanted);
    const row = isListed || wanted.run ? wanted : (wanted.leadsTo ?? wanted);
    if (!isListed) {
      const next = toggled.difference(new Set(ancestorsOf(row).map(({ id }) => id)));
      setToggled(row.span && row.group ? next.add(row.group.id) : next);
      setFilter({ text: '' });
    }
    select(row);
    if (!isFollowing) fit(row.run ? row : row.parent);
  }

  function toggle(row: Row): void {
    const holder = row.run || row.repeats ? row : (!isFiltered && row.group) || row.parent;
    setToggled(toggled.symmetricDifference(new Set([holder.id])));
    select(holder);
  }

  const anchor = selectedId && start >= 0 && start <= 1 ? start : 0.5;
  const actions = { toggleFollowing, move, fit, select, visit, reveal, toggle, setToggled, setFilter };
  return {
    tree,
    now,
    whole,
    view,
    rows,
    scroller,
    selected,
    toggled,
    filter,
    isFiltered,
    anchor,
    isFollowing,
    ...actions,
  };
}

function isRange(focus: Focus): focus is Range {
  return typeof focus === 'object' && 'from' in focus;
}

function around(ranges: Range[]): Range {
  const [from, to] = [Math.min(...ranges.map((range) => range.from)), Math.max(...ranges.map((range) => range.to))];
  const margin = (to - from) * MARGIN;
  return { from: from - margin, to: to + margin };
}

function matcher({ text, kind }: StepFilter): ((step: StepRow) => boolean) | undefined {
  const wanted = text.trim().toLowerCase();
  if (!wanted && !kind) return undefined;
  // Thousands of steps share a few names, and putting one into words is slow.
  const verdicts = new Map<string, boolean>();
  return (step) => {
    const { span } = step;
    if (kind && span.kind !== kind && span.outcome !== kind) return false;
    const key = `${span.kind} ${span.question} ${span.outcome} ${span.tool}`;
    if (!verdicts.has(key)) {
      const words = [nameOf(step), span.tool, span.outcome && t(`outcome_${span.outcome}`)];
      verdicts.set(key, words.join(' ').toLowerCase().includes(wanted));
    }
    return verdicts.get(key)!;
  };
}
