import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { LiveSession } from '../../lib/background/live/sessions';
import { statusAt } from '../../lib/model/status';
import type { SessionRecord } from '../../lib/storage/history/database';
import { listRuns } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { stateText, statusText } from '../../lib/text/status';
import { clockText } from '../../lib/text/time';
import { useHistory } from '../ui/hooks';
import { Icon } from '../ui/Icon';
import { ShowMore } from '../ui/ShowMore';
import { goToSession } from './leave';
import { RunCard } from './RunCard';
import { SessionHeader } from './SessionHeader';
import { Light } from './State';

interface Props {
  session: SessionRecord | LiveSession;
  /** Absent while recording is paused, or history cannot be read. */
  stored?: SessionRecord;
  live: LiveSession[];
  caption?: string;
  /** The tab under the popup. */
  ownTabId?: number;
  now: number;
  onPick(key?: string): void;
}

const FIRST_RUNS = 3;
const MORE_RUNS = 10;

export function SessionView({ session, stored, live, caption, ownTabId, now, onPick }: Props): VNode {
  const { key, id, origin } = session;
  const [count, setCount] = useState(FIRST_RUNS);
  const { value: runs = [] } = useHistory(
    () => listRuns(key, count),
    [key, count],
    (changed) => changed === key,
  );
  const family = live.find((each) => each.origin === origin && [each, ...each.subagents].some((one) => one.id === id));
  const report = family?.id === id ? family : family?.subagents.find((subagent) => subagent.id === id);
  const isGoing = report?.startedAt !== undefined && statusAt(report.status, now).state !== 'disconnected';

  return (
    <>
      <SessionHeader session={session} stored={stored} caption={caption} onPick={onPick} />
      {family && family === report && <LiveState session={family} ownTabId={ownTabId} now={now} />}
      {stored &&
        runs.map((run, index) => (
          <RunCard
            key={run.startedAt}
            session={stored}
            record={run}
            number={Math.max(stored.runs, runs.length) - index}
            now={isGoing && run.outcome === 'running' ? now : undefined}
            onPick={onPick}
          />
        ))}
      {stored && (
        <ShowMore
          class="more"
          hasMore={stored.runs > count}
          label={t('popup_earlierRuns', countText(stored.runs - count))}
          onClick={() => setCount(count + MORE_RUNS)}
        />
      )}
    </>
  );
}

function LiveState({ session, ownTabId, now }: { session: LiveSession; ownTabId?: number; now: number }): VNode {
  const { status, urgency, subagents, frames, key } = session;
  const isHere = frames.some(({ tabId, isOnScreen }) => tabId === ownTabId && isOnScreen);
  const working = subagents.filter(({ startedAt }) => startedAt !== undefined).length;
  const aside = [
    status.state === 'approval' && status.since && t('status_waited', clockText(now - status.since)),
    working > 0 && t('status_subagents', working),
  ].filter(Boolean);
  return (
    <div class="state" data-kind={status.state}>
      <Light session={{ status, urgency: status.state === 'idle' && !status.isUnheard ? 'idle' : urgency }} />
      <p>
        <strong>{statusText(status, now)}</strong> {aside.length > 0 && <span>{aside.join(' · ')}</span>}
        {status.isUnheard && <small>{t('status_unheardWhy')}</small>}
      </p>
      {/* A screen reader hears changes of state, not the seconds. */}
      <span class="visually-hidden" role="status">
        {stateText(status)}
      </span>
      {!isHere && (
        <button onClick={() => goToSession(key)}>
          <Icon name="go" />
          {t('label_goToSession')}
        </button>
      )}
    </div>
  );
}
