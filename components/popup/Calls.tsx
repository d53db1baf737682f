import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Span } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { lengthText, stepName, timingText } from '../../lib/text/run';
import { Icon } from '../ui/Icon';
import { Outcome } from '../ui/Outcome';
import { ShowMore } from '../ui/ShowMore';
import type { RunDetail } from './detail';

const FIRST_ROWS = 8;
const MORE_ROWS = 100;

/** A run's calls and subagents in order of start. Of a long list, the latest are shown first. */
export function Calls({ detail, onPick }: { detail: RunDetail; onPick(key: string): void }): VNode | null {
  const [count, setCount] = useState(FIRST_ROWS);
  const [isFailedOnly, setFailedOnly] = useState(false);
  const { run, delegated } = detail;
  const calls = run.spans.filter(({ kind }) => kind === 'tool');
  const failures = calls.filter(({ outcome }) => outcome === 'failed').length;
  const numbered = calls
    .map((span, index) => ({
      span,
      at: span.startMs ?? Number.MAX_VALUE,
      draw: () => <Call span={span} number={index + 1} />,
    }))
    .filter(({ span }) => !isFailedOnly || span.outcome === 'failed');
  const rows = [
    ...numbered,
    ...(isFailedOnly ? [] : delegated).map((each) => ({
      at: each.run.startedAt - run.startedAt,
      draw: () => <Subagent {...each} onPick={onPick} />,
    })),
  ].sort((a, b) => a.at - b.at);
  if (rows.length === 0) return null;

  return (
    <div class="calls">
      <ShowMore
        class="link"
        hasMore={rows.length > count}
        label={t('popup_earlierCalls', countText(rows.length - count))}
        onClick={() => setCount(count + MORE_ROWS)}
      />
      {failures > 0 && calls.length > FIRST_ROWS && (
        <button class="link failures" aria-pressed={isFailedOnly} onClick={() => setFailedOnly(!isFailedOnly)}>
          {t('count_failed', countText(failures))}
        </button>
      )}
      <ol aria-label={t('popup_calls')}>{rows.slice(-count).map(({ draw }) => draw())}</ol>
    </div>
  );
}

function Call({ span, number }: { span: Span; number: number }): VNode {
  const { tool, startMs, open, outcome = open ? 'running' : 'unknown' } = span;
  return (
    <li>
      <span class="what" data-number={number}>
        <code class="clip" title={tool}>
          {stepName(span)}
        </code>
        {startMs === undefined && <span class="facts">{t('popup_noStart')}</span>}
      </span>
      <Outcome outcome={outcome} />
      <span class="time" title={timingText(span)}>
        {lengthText(span)}
      </span>
    </li>
  );
}

function Subagent({
  session,
  name,
  run,
  onPick,
}: RunDetail['delegated'][number] & { onPick(key: string): void }): VNode {
  return (
    <li>
      <span class="what">
        <button class="link" onClick={() => onPick(session)}>
          <Icon name="subagent" />
          <span class="clip">{name ?? [t('label_subagent'), run.model].filter(Boolean).join(' · ')}</span>
        </button>
      </span>
      <Outcome outcome={run.outcome} />
      <span class="time">{lengthText(run)}</span>
    </li>
  );
}
