import type { JSX } from 'preact';
import { t } from '../../lib/text/i18n';
import { clockText, tickText } from '../../lib/text/time';
import { fractionOf, percent, ticksOf, type Fold, type Range, type Tick } from './axis';

const LEAST_TICK_PX = 60;
const LETTER_PX = 8;
const LEAST_FOLD_PX = 2;
const LABELLED_FOLD_PX = 14;

interface FoldsProps {
  folds: Fold[];
  view: Range;
  /** In pixels. Folds too thin to see are left out. */
  width: number;
  isLabelled?: boolean;
}

export function Folds({ folds, view, width, isLabelled }: FoldsProps): JSX.Element {
  const scale = width / (view.to - view.from);
  const shown = folds.filter(
    ({ from, to }) => to > view.from && from < view.to && (to - from) * scale >= LEAST_FOLD_PX,
  );
  return (
    <>
      {shown.map((fold) => {
        const [from, to] = [Math.max(0, fractionOf(fold.from, view)), Math.min(1, fractionOf(fold.to, view))];
        return (
          <div key={fold.from} class="fold" style={{ left: percent(from), width: percent(to - from) }}>
            {isLabelled && (to - from) * width >= LABELLED_FOLD_PX && (
              <span>{t('board_idleFor', clockText(fold.ms))}</span>
            )}
          </div>
        );
      })}
    </>
  );
}

/** As many ticks as `width` pixels have room to label. */
export function spacedTicks(runs: Range[], view: Range, width: number): Tick[] {
  const every = (px: number): Tick[] => ticksOf(runs, view, Math.max(1, width / px));
  const longest = Math.max(...every(LEAST_TICK_PX).map(({ ms }) => tickText(ms).length));
  return every(Math.max(LEAST_TICK_PX, (longest + 1) * LETTER_PX));
}

export function Ticks({ ticks, view, isLabelled }: { ticks: Tick[]; view: Range; isLabelled?: boolean }): JSX.Element {
  return (
    <>
      {ticks.map(({ x, ms, run }, index) => (
        <span key={index} class={ms ? 'tick' : 'tick first'} style={{ left: percent(fractionOf(x, view)) }}>
          {isLabelled && (ms ? tickText(ms) : t('label_run', run + 1))}
        </span>
      ))}
    </>
  );
}
