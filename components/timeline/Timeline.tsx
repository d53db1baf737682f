import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { SPAN_KINDS } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { IconButton } from '../ui/Icon';
import { zoomed } from './axis';
import { Details } from './Details';
import { ZOOM_STEP } from './gestures';
import { Overview } from './Overview';
import type { Tree } from './rows';
import { useTimeline, type TimelineState } from './state';
import { Waterfall } from './Waterfall';
import { WhySlow } from './WhySlow';
import './timeline.css';

const KEYS = [
  ['↑ ↓', 'board_keySelect'],
  ['← →', 'board_keyPan'],
  ['+ −', 'board_keyZoom'],
  ['Enter', 'board_keyFit'],
  ['0', 'board_keyAll'],
  ['F', 'board_keyFollow'],
  ['Space', 'board_keyFold'],
  ['[ ]', 'board_keyRun'],
] as const;

export function Timeline({ tree, now, runAt }: { tree: Tree; now: number; runAt?: number }): JSX.Element {
  const timeline = useTimeline(tree, now, runAt);
  const details = useMemo(() => <Details row={timeline.selected} now={now} isLinked />, [timeline.selected, now]);
  return (
    <div class="timeline-layout">
      <section class="card timeline" aria-label={t('board_timeline')}>
        <Toolbar timeline={timeline} />
        <Overview timeline={timeline} />
        <Waterfall timeline={timeline} />
        <p class="keys muted" id="keys">
          {KEYS.map(([keys, meaning]) => (
            <span key={keys}>
              <kbd>{keys}</kbd> {t(meaning)}{' '}
            </span>
          ))}
          <span>{t('board_mouseHint')}</span>
        </p>
      </section>
      <div class="side">
        <WhySlow timeline={timeline} />
        <section class="card panel" aria-labelledby="selected">
          <h2 id="selected">{t('board_selected')}</h2>
          {details}
        </section>
      </div>
    </div>
  );
}

function Toolbar({ timeline }: { timeline: TimelineState }): JSX.Element {
  const { tree, toggled, filter, setFilter, move, anchor } = timeline;
  const isAllClosed = tree.runs.every(({ id }) => toggled.has(id));
  const { kinds, failures } = useMemo(() => {
    const spans = tree.rows.flatMap((row) => (row.span && !row.repeats ? row.span : []));
    return {
      kinds: new Set(spans.map(({ kind }) => kind)),
      failures: spans.filter(({ outcome }) => outcome === 'failed').length,
    };
  }, [tree]);
  const kindButton = (kind: string, label: string, isPresent: boolean): JSX.Element | false =>
    (isPresent || filter.kind === kind) && (
      <button
        key={kind}
        class="quiet"
        aria-pressed={filter.kind === kind}
        onClick={() => setFilter({ ...filter, kind: filter.kind === kind ? undefined : kind })}
      >
        <i class="swatch" data-kind={kind} />
        {label}
      </button>
    );
  return (
    <div class="toolbar">
      <input
        type="search"
        aria-label={t('board_filterSteps')}
        placeholder={t('board_filterSteps')}
        value={filter.text}
        onInput={({ currentTarget }) => setFilter({ ...filter, text: currentTarget.value })}
      />
      <div class="legend" role="group" aria-label={t('board_legend')}>
        {SPAN_KINDS.map((kind) => kindButton(kind, t(`kind_${kind}`), kinds.has(kind)))}
        {kindButton('failed', t('count_failed', countText(failures)), failures > 0)}
      </div>
      <div class="actions">
        <IconButton
          icon={isAllClosed ? 'expand' : 'collapse'}
          label={t(isAllClosed ? 'board_expandAll' : 'board_collapseAll')}
          onClick={() => timeline.setToggled(new Set(isAllClosed ? [] : tree.runs.map(({ id }) => id)))}
        />
        <IconButton
          icon="minus"
          label={t('board_zoomOut')}
          onClick={() => move((view) => zoomed(view, ZOOM_STEP, anchor))}
        />
        <IconButton
          icon="plus"
          label={t('board_zoomIn')}
          onClick={() => move((view) => zoomed(view, 1 / ZOOM_STEP, anchor))}
        />
        <IconButton
          icon="follow"
          label={t('board_follow')}
          isPressed={timeline.isFollowing}
          onClick={timeline.toggleFollowing}
        />
        <IconButton icon="fit" label={t('board_fitAll')} onClick={() => timeline.fit()} />
      </div>
    </div>
  );
}
