import type { JSX } from 'preact';
import type { Ranked } from '../../lib/background/alerts/rank';
import { command } from '../../lib/messaging/command';
import { quietFor } from '../../lib/model/status';
import { t } from '../../lib/text/i18n';
import { placeText } from '../../lib/text/session';
import { stateText } from '../../lib/text/status';
import { clockText, durationText, momentText } from '../../lib/text/time';
import { useLiveList, type ListedSession } from '../ui/live';
import { sessionHref } from '../ui/route';
import './live.css';

/** Every session of an open tab, most urgent first, in type that reads from across a desk. */
export function Live({ sessions, now }: { sessions: Ranked[]; now: number }): JSX.Element {
  const tiles = useLiveList(sessions);
  return (
    <section aria-labelledby="live">
      <header class="section-head">
        <h2 id="live">{t('board_live')}</h2>
      </header>
      {sessions.length === 0 && <p class="nothing-live muted">{t('board_nothingLive')}</p>}
      {sessions.length > 0 && (
        <ul class="tiles">
          {tiles.map((live) => (
            <Tile key={live.key} live={live} now={now} />
          ))}
        </ul>
      )}
    </section>
  );
}

function Tile({ live, now }: { live: ListedSession; now: number }): JSX.Element {
  const { name, stored, status, last, startedAt, urgency } = live;
  const ended = status.state === 'idle' ? last : undefined;
  const quietMs = quietFor(status, now);
  const busy = live.subagents.filter(({ status }) => status.state !== 'idle').length;
  const clock = status.since !== undefined && clockText(now - status.since);
  // These states' clock counts from the start of the model's wait.
  const isWaitedOn = status.state === 'reasoning' || status.state === 'retry';
  const facts = [
    live.alert === 'failed' && urgency !== 'failed' && t('status_failedEarlier'),
    ended && t('board_endedAt', momentText(ended.startedAt + ended.durationMs)),
    status.since !== undefined && startedAt !== undefined && t('board_runFor', clockText(now - startedAt)),
    busy > 0 && t('status_subagents', busy),
  ];
  return (
    <li class="tile" data-urgency={urgency} data-kind={status.state}>
      <p class="tile-state">
        <strong>
          {ended ? t(`outcome_${ended.outcome}`) : stateText(status)}
          {status.more ? ` +${status.more}` : ''}
        </strong>
        {live.isUnseen && <b class="unseen-mark">{t('status_unseen')}</b>}
        <span>{ended ? durationText(ended.durationMs) : clock && isWaitedOn ? t('status_waited', clock) : clock}</span>
      </p>
      <h3>{stored ? <a href={sessionHref(live.key)}>{name}</a> : name}</h3>
      <p class="muted tile-place">{placeText(stored ?? live, name)}</p>
      <footer>
        <p class="muted">
          {facts.filter(Boolean).join(' · ')}
          {quietMs && <strong class="silence">{t('status_quiet', clockText(quietMs))}</strong>}
        </p>
        <button onClick={() => void command('visit', live.key)}>{t('label_goToSession')}</button>
      </footer>
    </li>
  );
}
