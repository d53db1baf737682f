import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import type { Span } from '../../lib/model/timeline';
import { durationText } from '../../lib/text/time';
import type { RunDetail } from './detail';
import { Icon } from './Icon';
import { Outcome } from './Outcome';

const FIRST_ROWS = 8;
const MORE_ROWS = 100;

/** A run's calls and subagents in order of start. Of a long list, the latest are shown first. */
export function Calls({ detail, onPick }: { detail: RunDetail; onPick(key: string): void }): VNode | null {
  const [count, setCount] = useState(FIRST_ROWS);
  const { run, delegated } = detail;
  const rows = [
    ...run.spans
      .filter(({ kind }) => kind === 'tool')
      .map((span) => ({ at: span.startMs ?? Number.MAX_VALUE, draw: () => <Call span={span} /> })),
    ...delegated.map((each) => ({
      at: each.run.startedAt - run.startedAt,
      draw: () => <Subagent {...each} onPick={onPick} />,
    })),
  ].sort((a, b) => a.at - b.at);
  if (rows.length === 0) return null;

  return (
    <div class="calls">
      {rows.length > count && (
        <button class="link" onClick={() => setCount(count + MORE_ROWS)}>
          {t('popup_earlierCalls', (rows.length - count).toLocaleString())}
        </button>
      )}
      <ol aria-label={t('popup_calls')}>{rows.slice(-count).map(({ draw }) => draw())}</ol>
    </div>
  );
}

function Call({ span }: { span: Span }): VNode {
  const { tool, startMs, open, outcome = open ? 'running' : 'unknown' } = span;
  return (
    <li>
      <span class="what">
        <code class="clip" title={tool}>
          {tool || t('popup_unnamedTool')}
        </code>
        {startMs === undefined && <span class="facts">{t('popup_noStart')}</span>}
      </span>
      <Outcome outcome={outcome} />
      <span class="time" title={span.timing && t(`popup_${span.timing}`)}>
        {timeText(span)}
      </span>
    </li>
  );
}

/** A call with an end that was not seen took at least as long as was seen, and one of a batch at most. */
function timeText({ durationMs, outcome, timing, open, batched }: Span): string {
  if (timing || open) return durationText(durationMs);
  if (outcome === 'denied' || durationMs === 0) return '–';
  return (batched ? '≤ ' : outcome === 'unknown' ? '≥ ' : '') + durationText(durationMs);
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
          <span class="clip">{name ?? [t('popup_subagent'), run.model].filter(Boolean).join(' · ')}</span>
        </button>
      </span>
      <Outcome outcome={run.outcome} />
      <span class="time">{durationText(run.durationMs)}</span>
    </li>
  );
}
