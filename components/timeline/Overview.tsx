import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { fractionOf, panned, percent, type Range } from './axis';
import { across, drag, wheel } from './gestures';
import { Folds } from './Ruler';
import type { TimelineState } from './state';
import { Strip } from './Strip';

/** The whole session, with the range in view marked. Screen readers skip it: the waterfall's keys do the same. */
export function Overview({ timeline }: { timeline: TimelineState }): JSX.Element {
  const { tree, whole, view, now, move } = timeline;
  const picture = useMemo(
    () => (
      <>
        <Folds folds={tree.folds} view={whole} width={800} />
        <Strip rows={tree.rows} view={whole} now={now} hasLanes />
      </>
    ),
    [tree, whole.to, now],
  );
  const [from, to] = [fractionOf(view.from, whole), fractionOf(view.to, whole)];

  /** Shows a range, with the rows that begin in it. */
  function show(range: Range): void {
    move(() => range);
    const first = timeline.rows.find(({ x }) => x !== undefined && x >= range.from && x <= range.to);
    if (first) timeline.select(first);
  }

  function onPointerDown(press: PointerEvent): void {
    const area = press.currentTarget as Element;
    const xOf = (event: PointerEvent): number => across(event, area) * whole.to;
    const start = xOf(press);
    const shifted = (by: number): Range => panned(view, by / (view.to - view.from));
    const isOnWindow = to - from < 1 && start >= view.from && start <= view.to;
    drag(
      press,
      (event) =>
        show(
          isOnWindow
            ? shifted(xOf(event) - start)
            : { from: Math.min(start, xOf(event)), to: Math.max(start, xOf(event)) },
        ),
      () => to - from < 1 && show(shifted(start - (view.from + view.to) / 2)),
    );
  }

  return (
    <div class="overview" aria-hidden="true">
      <p class="muted">
        <span>{t('label_model')}</span>
        <span>{t('kind_tool')}</span>
        <span>{t('kind_approval')}</span>
      </p>
      <div
        onPointerDown={onPointerDown}
        onWheel={(event) =>
          wheel(event, Math.min(1, Math.max(0, (across(event, event.currentTarget) - from) / (to - from))), move)
        }
        onDblClick={() => timeline.fit()}
      >
        {picture}
        {to - from < 1 && <i class="window" style={{ left: percent(from), width: percent(to - from) }} />}
      </div>
    </div>
  );
}
