import type { JSX } from 'preact';
import { ask } from '../../lib/reports/stats/ask';
import { startOf } from '../../lib/reports/stats/periods';
import type { Summary } from '../../lib/reports/stats/recent';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { lengthText } from '../../lib/text/run';
import { clockText, durationText, momentText } from '../../lib/text/time';
import { useHistory, useNow } from '../ui/hooks';
import { useSessionName } from '../ui/live';
import { Outcome } from '../ui/Outcome';
import { sessionHref } from '../ui/route';
import { UsageList } from '../ui/usage';
import './recent.css';

const TICK_MS = 10_000;
const REST_MS = 2000;

interface Props {
  /** The keys of the sessions that are at work now. */
  going: string[];
}

/** Today and this week, across all sites. */
export function Recent({ going }: Props): JSX.Element | null {
  const now = useNow(true, TICK_MS);
  const moment = going.length > 0 ? Math.floor(now / TICK_MS) : startOf('day', now);
  const { value, error } = useHistory(
    () => ask('recent', { now: Date.now(), going }),
    [moment, going.join()],
    undefined,
    REST_MS,
  );
  // The list of sessions says that history cannot be read.
  if (error !== undefined) return null;
  return (
    <div class="recent">
      <Period name="today" summary={value?.today} />
      <Period name="week" summary={value?.week} />
    </div>
  );
}

/** Its card is drawn before its figures come, so that the list below does not move. */
function Period({ name, summary }: { name: 'today' | 'week'; summary?: Summary }): JSX.Element {
  return (
    <section aria-labelledby={name}>
      <h2 id={name} class="section-head">
        {t(`board_${name}`)}
      </h2>
      <div class="card" aria-busy={!summary}>
        {summary && <Totals {...summary} />}
        {summary?.slowest[0] ? (
          <Slowest runs={summary.slowest} />
        ) : (
          summary?.runs === 0 && <p class="none muted">{t('label_noRuns')}</p>
        )}
      </div>
    </section>
  );
}

function Totals({ workedMs, waitedMs, runs, failedRuns, failedCalls, roughRuns, usage }: Summary): JSX.Element {
  const timeText = (ms: number): string => (ms > 0 ? durationText(ms) : clockText(0));
  const figures = [
    ['worked', timeText(workedMs)],
    ['waited', timeText(waitedMs)],
    ['runs', countText(runs)],
    ['failedRuns', countText(failedRuns)],
    ['failedCalls', countText(failedCalls)],
  ] as const;
  return (
    <>
      <dl>
        {figures.map(([figure, text]) => (
          <div key={figure} data-figure={figure} data-nil={text === '0' || undefined}>
            <dt>{t(`board_${figure}`)}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
      <UsageList usage={usage} />
      {roughRuns > 0 && <small>{t('board_roughRuns', countText(roughRuns))}</small>}
    </>
  );
}

function Slowest({ runs }: { runs: Summary['slowest'] }): JSX.Element {
  const nameOf = useSessionName();
  return (
    <>
      <h3>{t('board_slowest')}</h3>
      <ol>
        {runs.map(({ session, run, number }) => {
          const href = sessionHref(session.key, run.startedAt);
          const name = nameOf(session);
          const when = momentText(run.startedAt);
          const facts = [session.runs > 1 && t('label_run', number), !name.endsWith(when) && when];
          return (
            <li key={href}>
              <a href={href}>
                <span class="clip">{name}</span> <small>{facts.filter(Boolean).join(' · ')}</small>
              </a>
              <Outcome outcome={run.outcome} />
              <span class="number">{lengthText(run)}</span>
            </li>
          );
        })}
      </ol>
    </>
  );
}
