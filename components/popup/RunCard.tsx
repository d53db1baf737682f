import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { runUsageOf, usageOf } from '../../lib/reports/stats/usage';
import type { RunRecord, SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { caveatsOf } from '../../lib/text/run';
import { durationText, momentText } from '../../lib/text/time';
import { timeSentence } from '../../lib/text/time-sentence';
import { useHistory } from '../ui/hooks';
import { Outcome } from '../ui/Outcome';
import { UsageList } from '../ui/usage';
import { Calls } from './Calls';
import { Chart } from './Chart';
import { detailAt, readDetail } from './detail';
import { openBoard } from './leave';

interface Props {
  session: SessionRecord;
  record: RunRecord;
  number: number;
  /** Given only while a tab sees the run go on. */
  now?: number;
  onPick(key: string): void;
}

/** A run with more spans than this is left to the board, which can zoom. */
const MOST_SPANS = 20_000;

/** One run. Its summary is painted first and its spans follow, so that a long run does not hold up the popup. */
export function RunCard({ session, record, number, now, onPick }: Props): VNode {
  const { startedAt, durationMs, outcome, spanCount, model } = record;
  const isTooLong = spanCount > MOST_SPANS;
  const { value: read } = useHistory(
    async () => (isTooLong ? undefined : readDetail(session, record)),
    [outcome, outcome !== 'running' && `${durationMs} ${spanCount}`, isTooLong],
    (key) => outcome === 'running' && key.startsWith(`${session.origin} `),
  );
  const body = useMemo(() => {
    if (!read) return <p class="sentence">{durationText(durationMs)}</p>;
    const detail = now === undefined ? read : detailAt(read, now);
    return (
      <>
        <p class="sentence">{timeSentence(detail.run, detail.delegated)}</p>
        <Chart detail={detail} />
        <UsageList usage={usageOf([runUsageOf(detail.run)])} />
        <Calls detail={detail} onPick={onPick} />
      </>
    );
  }, [read, now, durationMs]);

  return (
    <article class="run card" aria-busy={!read && !isTooLong}>
      <header>
        <h3>{t('label_run', number)}</h3>
        <span class="facts when">{momentText(startedAt)}</span>
        <span class="facts clip" title={model}>
          {model && `· ${model}`}
        </span>
        <Outcome outcome={outcome} />
      </header>
      {body}
      {isTooLong && (
        <button class="link" onClick={() => openBoard(session.key)}>
          {t('popup_tooLong', countText(spanCount))}
        </button>
      )}
      {caveatsOf(record).map((caveat) => (
        <p key={caveat} class="note">
          {caveat}
        </p>
      ))}
    </article>
  );
}
