import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { panned } from './axis';
import { Tip, type Hover } from './Details';
import { across, drag, isSideways, keyMove, wheel } from './gestures';
import { rowLengthText } from './labels';
import { rangeOf, topOf, type Row } from './rows';
import { RowView } from './RowView';
import { Folds, spacedTicks, Ticks } from './Ruler';
import { ROW_PX } from './scroller';
import { useSize } from './size';
import type { TimelineState } from './state';
import './waterfall.css';

/** One row for each run and step. Only the rows in view are drawn. */
export function Waterfall({ timeline }: { timeline: TimelineState }): JSX.Element {
  const { tree, rows, scroller, view, now, move } = timeline;
  const { index } = scroller;
  const ruler = useRef<HTMLDivElement>(null);
  const width = useSize(ruler, 'clientWidth');
  const runs = useMemo(() => tree.runs.map((run) => rangeOf(run, now)), [tree, now]);
  const ticks = spacedTicks(runs, view, width);
  // The columns of times are as wide as the longest run's. A Chinese character is as wide as two digits.
  const digits = useMemo(
    () =>
      tree.runs.reduce(
        (most, run) => Math.max(most, rowLengthText(run, now).replaceAll(/\p{Script=Han}/gu, '00').length),
        0,
      ),
    [tree, now],
  );
  const [hover, setHover] = useState<Hover>();

  const rowAt = ({ target }: Event): Row | undefined =>
    rows[Number((target as Element).closest<HTMLElement>('[data-index]')?.dataset.index)];

  function onPointerDown(press: PointerEvent): void {
    const row = rowAt(press);
    const pan = ({ clientX }: PointerEvent): void => move(() => panned(view, (press.clientX - clientX) / width));
    const choose = isOnToggle(press) ? timeline.toggle : timeline.select;
    drag(press, pan, () => row && choose(row));
  }

  function onPointerMove(event: PointerEvent): void {
    const row = rowAt(event);
    setHover(row && !event.buttons ? { row, x: event.clientX, y: event.clientY } : undefined);
  }

  function onWheel(event: WheelEvent): void {
    setHover(undefined);
    const isOnRuler = ruler.current!.contains(event.target as Node);
    if (event.ctrlKey || event.metaKey || isOnRuler || isSideways(event))
      wheel(event, across(event, ruler.current!), move);
  }

  function onKeyDown(event: KeyboardEvent): void {
    setHover(undefined);
    // AltGr, which some layouts need for brackets, reads as Ctrl and Alt together.
    if (event.metaKey || (event.ctrlKey !== event.altKey && !'[]'.includes(event.key))) return;
    const action = actionOf(event.key.toLowerCase(), timeline);
    if (action) event.preventDefault();
    action?.();
  }

  return (
    <div class="waterfall-frame" style={{ '--digits': digits }}>
      <div
        ref={scroller.ref}
        class="waterfall"
        role="treegrid"
        tabIndex={0}
        aria-label={t('board_timeline')}
        aria-describedby="keys"
        aria-rowcount={rows.length + 1}
        aria-activedescendant={index < 0 ? undefined : `row-${index}`}
        style={{ '--row': `${ROW_PX}px` }}
        onKeyDown={onKeyDown}
        onScroll={scroller.onScroll}
        onWheel={onWheel}
        onPointerLeave={() => setHover(undefined)}
      >
        <div role="row" class="row head" aria-rowindex={1}>
          <div role="columnheader">{t('board_step')}</div>
          <div role="columnheader" class="optional">
            {t('board_outcome')}
          </div>
          <div role="columnheader" class="number optional">
            {t('board_start')}
          </div>
          <div role="columnheader" class="number">
            {t('board_duration')}
          </div>
          <div role="columnheader" class="track ruler" ref={ruler} onPointerDown={onPointerDown}>
            <span class="visually-hidden">{t('board_timeline')}</span>
            <span aria-hidden="true">
              <Ticks ticks={ticks} view={view} isLabelled />
            </span>
          </div>
        </div>
        <div
          role="rowgroup"
          class="rows"
          style={{ height: `${rows.length * ROW_PX}px` }}
          onPointerDown={onPointerDown}
          onPointerMove={onPointerMove}
          onDblClick={(event) => isOnToggle(event) || timeline.fit(rowAt(event))}
        >
          {scroller.drawn.map((each) => (
            <RowView key={each} row={rows[each]!} index={each} timeline={timeline} />
          ))}
        </div>
      </div>
      <div class="backdrop" aria-hidden="true" style={{ width: `${width}px` }}>
        <Ticks ticks={ticks} view={view} />
        <Folds folds={tree.folds} view={view} width={width} isLabelled />
      </div>
      {rows.length === 0 && (
        <p class="no-steps muted" role="status">
          {t('board_noSteps')}
        </p>
      )}
      {hover && <Tip {...hover} now={now} />}
    </div>
  );
}

function isOnToggle({ target }: Event): boolean {
  return (target as Element).closest('.toggle') !== null;
}

function actionOf(key: string, timeline: TimelineState): (() => void) | undefined {
  const { tree, rows, selected, scroller } = timeline;
  const [index, page] = [scroller.index, scroller.inView.length - 1];
  const change = keyMove(key, timeline.anchor);
  if (change) return () => timeline.move(change);

  const steps = { arrowup: -1, arrowdown: 1, pageup: -page, pagedown: page, home: -Infinity, end: Infinity };
  const step = steps[key as keyof typeof steps];
  const row = rows[Math.max(0, Math.min(rows.length - 1, index + step))];
  if (row) return () => timeline.visit(row);

  const run = tree.runs[topOf(selected).number + (key === '[' ? -2 : key === ']' ? 0 : NaN)];
  if (run) return () => timeline.reveal(run);
  return {
    enter: () => timeline.fit(selected),
    ' ': () => timeline.toggle(selected),
    0: () => timeline.fit(),
    f: timeline.toggleFollowing,
  }[key];
}
