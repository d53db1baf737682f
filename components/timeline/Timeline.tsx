import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { SPAN_KINDS } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { IconButton } from '../ui/Icon';
import { zoomed } from './axis';
import { useBrowser, type Browser } from './browse';
import { Details } from './Details';
import { ZOOM_STEP } from './gestures';
import { Overview } from './Overview';
import type { Tree } from './rows';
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

export function Timeline({ tree, now }: { tree: Tree; now: number }): JSX.Element {
  const browser = useBrowser(tree, now);
  const details = useMemo(() => <Details row={browser.selected} now={now} isLinked />, [browser.selected, now]);
  return (
    <div class="timeline-layout">
      <section class="card timeline" aria-label={t('board_timeline')}>
        <Toolbar browser={browser} />
        <Overview browser={browser} />
        <Waterfall browser={browser} />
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
        <WhySlow browser={browser} />
        <section class="card panel" aria-labelledby="selected">
          <h2 id="selected">{t('board_selected')}</h2>
          {details}
        </section>
      </div>
    </div>
  );
}

function Toolbar({ browser }: { browser: Browser }): JSX.Element {
  const { tree, closed, filter, setFilter, move, anchor } = browser;
  const isAllClosed = tree.runs.every(({ id }) => closed.has(id));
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
        {SPAN_KINDS.map((kind) => (
          <button
            key={kind}
            class="quiet"
            aria-pressed={filter.kind === kind}
            onClick={() => setFilter({ ...filter, kind: filter.kind === kind ? undefined : kind })}
          >
            <i class="swatch" data-kind={kind} />
            {t(`kind_${kind}`)}
          </button>
        ))}
      </div>
      <div class="actions">
        <IconButton
          icon={isAllClosed ? 'expand' : 'collapse'}
          label={t(isAllClosed ? 'board_expandAll' : 'board_collapseAll')}
          onClick={() => browser.setClosed(new Set(isAllClosed ? [] : tree.runs.map(({ id }) => id)))}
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
          isPressed={browser.isFollowing}
          onClick={browser.toggleFollowing}
        />
        <IconButton icon="fit" label={t('board_fitAll')} onClick={() => browser.fit()} />
      </div>
    </div>
  );
}
