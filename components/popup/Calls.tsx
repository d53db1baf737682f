import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Span } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { lengthText, stepName } from '../../lib/text/run';
import { Icon } from '../ui/Icon';
import { Outcome } from '../ui/Outcome';
import { ShowMore } from '../ui/ShowMore';
import type { RunDetail } from './detail';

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
      <ShowMore
        class="link"
        hasMore={rows.length > count}
        label={t('popup_earlierCalls', countText(rows.length - count))}
        onClick={() => setCount(count + MORE_ROWS)}
      />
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
          {stepName(span)}
        </code>
        {startMs === undefined && <span class="facts">{t('popup_noStart')}</span>}
      </span>
      <Outcome outcome={outcome} />
      <span class="time" title={span.timing && t(`timing_${span.timing}`)}>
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
