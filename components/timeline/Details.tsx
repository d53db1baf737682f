import type { ComponentChild, JSX } from 'preact';
import { runUsageOf, sum, usageOf } from '../../lib/reports/stats/usage';
import { t, type MessageKey } from '../../lib/text/i18n';
import { caveatsOf, isLowerBound, timingText } from '../../lib/text/run';
import { exactText } from '../../lib/text/time';
import { Outcome } from '../ui/Outcome';
import { sessionHref } from '../ui/route';
import { UsageList } from '../ui/usage';
import { colourOf, nameOf, numberOf, outcomeOf, rowLengthText, startText } from './labels';
import type { Row } from './rows';

const INSTANT = new Intl.DateTimeFormat(navigator.language, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
  hourCycle: 'h23',
});

export function Details({ row, now, isLinked }: { row: Row; now: number; isLinked?: boolean }): JSX.Element {
  const { run, span, at, parent } = row;
  const outcome = outcomeOf(row);
  const hasEnd = at !== undefined && !row.isOpen && (run ? run.outcome !== 'unknown' : !isLowerBound(span));
  const facts: [MessageKey, ComponentChild][] = [
    ['board_outcome', outcome && <Outcome outcome={outcome} />],
    [span && row.repeats ? 'board_inCalls' : 'board_duration', rowLengthText(row, now)],
    ['board_lead', span && row.lead && exactText(sum(row.lead.map(({ durationMs }) => durationMs)))],
    ['board_intoRun', parent && at !== undefined && startText(row)],
    ['board_started', at === undefined ? t('kind_unseen') : INSTANT.format(at)],
    [span?.batched ? 'board_endedBy' : 'board_ended', hasEnd && INSTANT.format(at + row.durationMs)],
    ['board_timing', span && !span.batched && timingText(span)],
    ['label_model', run?.model],
    ['board_callId', span?.callId],
  ];
  return (
    <div class="details">
      <p class="details-name">
        {span && <i class="swatch" data-kind={colourOf(span)} />}
        {row.run && parent && isLinked ? <a href={sessionHref(row.session.key)}>{nameOf(row)}</a> : nameOf(row)}
        {span && <small>{numberOf(row)}</small>}
      </p>
      <dl>
        {facts.map(
          ([label, value]) =>
            value && (
              <div key={label}>
                <dt>{t(label)}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {run && <UsageList usage={usageOf([runUsageOf(run)])} />}
      {span?.batched && <p class="muted">{timingText(span)}</p>}
      {span?.unchecked && <p class="muted">{t('board_unchecked')}</p>}
      {run &&
        caveatsOf(run).map((caveat) => (
          <p key={caveat} class="muted">
            {caveat}
          </p>
        ))}
    </div>
  );
}

const TIP_ROOM_PX = 300;

export interface Hover {
  row: Row;
  x: number;
  y: number;
}

/** The details of the row under the pointer, on whichever side of it has room. */
export function Tip({ row, x, y, now }: Hover & { now: number }): JSX.Element {
  const style = {
    ...(x < innerWidth - TIP_ROOM_PX ? { left: `${x + 16}px` } : { left: `${Math.max(0, x - TIP_ROOM_PX)}px` }),
    ...(y < innerHeight - TIP_ROOM_PX ? { top: `${y + 18}px` } : { bottom: `${innerHeight - y + 18}px` }),
  };
  return (
    <div class="tip" role="tooltip" style={style}>
      <Details row={row} now={now} />
    </div>
  );
}
