import type { JSX } from 'preact';
import { sessionName } from '../../lib/text/session';
import { momentText } from '../../lib/text/time';
import type { SessionRecord } from '../../lib/storage/history/database';
import { readSession } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import type { LiveSession } from '../../lib/background/live/sessions';
import { goToTab } from '../../lib/background/live/tabs';
import { quietFor } from '../../lib/model/status';
import { clockText, durationText } from '../../lib/text/time';
import { stateText } from '../../lib/text/status';
import { useHistory } from '../shared/hooks';
import { useUnseen } from '../shared/unseen';
import { placeText } from './format';
import './live.css';
import { sessionHref } from './route';

export type Titled = LiveSession & { tabTitle?: string };

/** Every session of an open tab, most urgent first, in type that reads from across a desk. */
export function Live({ sessions, now }: { sessions: Titled[]; now: number }): JSX.Element {
  const tiles = useUnseen(sessions);
  const keys = sessions.map(({ key }) => key).sort();
  const { value: stored } = useHistory(
    () => Promise.all(keys.map(readSession)),
    [JSON.stringify(keys)],
    (key) => keys.includes(key),
  );
  return (
    <section aria-labelledby="live">
      <header class="section-head">
        <h2 id="live">{t('board_live')}</h2>
      </header>
      {sessions.length === 0 && <p class="nothing-live muted">{t('board_nothingLive')}</p>}
      {sessions.length > 0 && (
        <ul class="tiles">
          {tiles.map((live) => (
            <Tile key={live.key} live={live} stored={stored?.find((each) => each?.key === live.key)} now={now} />
          ))}
        </ul>
      )}
    </section>
  );
}

interface TileProps {
  live: Titled & { isUnseen: boolean };
  stored?: SessionRecord;
  now: number;
}

function Tile({ live, stored, now }: TileProps): JSX.Element {
  const { status, last, startedAt, urgency } = live;
  const ended = status.state === 'idle' ? last : undefined;
  const quietMs = quietFor(status, now);
  const busy = live.subagents.filter(({ status }) => status.state !== 'idle').length;
  const name = sessionName(stored ?? live, live.tabTitle);
  const clock = status.since !== undefined && clockText(now - status.since);
  // In these two, the clock is the model's whole wait, not the state's own.
  const isWaitedOn = status.state === 'reasoning' || status.state === 'retry';
  const facts = [
    ended && t('board_endedAt', momentText(ended.startedAt + ended.durationMs)),
    status.since !== undefined && startedAt !== undefined && t('board_runFor', clockText(now - startedAt)),
    busy > 0 && t('board_busySubagents', busy),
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
        <button onClick={() => void goToTab(live.tabId)}>{t('board_goToTab')}</button>
      </footer>
    </li>
  );
}
