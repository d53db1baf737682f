import type { JSX } from 'preact';
import { ask } from '../../lib/reports/stats/ask';
import { startOf } from '../../lib/reports/stats/periods';
import type { Summary } from '../../lib/reports/stats/recent';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { lengthText } from '../../lib/text/run';
import { sessionName } from '../../lib/text/session';
import { clockText, durationText, momentText } from '../../lib/text/time';
import { useHistory, useNow } from '../ui/hooks';
import type { TitledSession } from '../ui/live';
import { Outcome } from '../ui/Outcome';
import { sessionHref } from '../ui/route';
import { UsageList } from '../ui/usage';
import './recent.css';

const TICK_MS = 10_000;
const REST_MS = 2000;

interface Props {
  live: TitledSession[];
  /** The keys of the sessions that are at work now. */
  going: string[];
}

/** Today and this week, across all sites. */
export function Recent({ live, going }: Props): JSX.Element | null {
  const now = useNow(true, TICK_MS);
  const moment = going.length > 0 ? Math.floor(now / TICK_MS) : startOf('day', now);
  const { value } = useHistory(
    () => ask('recent', { now: Date.now(), going }),
    [moment, going.join()],
    undefined,
    REST_MS,
  );
  if (!value) return null;
  return (
    <div class="recent">
      <Period name="today" summary={value.today} live={live} />
      <Period name="week" summary={value.week} live={live} />
    </div>
  );
}

function Period({
  name,
  summary,
  live,
}: {
  name: 'today' | 'week';
  summary: Summary;
  live: TitledSession[];
}): JSX.Element {
  const { workedMs, waitedMs, runs, failedRuns, failedCalls, roughRuns, usage, slowest } = summary;
  const timeText = (ms: number): string => (ms > 0 ? durationText(ms) : clockText(0));
  const figures = {
    worked: timeText(workedMs),
    waited: timeText(waitedMs),
    runs: countText(runs),
    failedRuns: countText(failedRuns),
    failedCalls: countText(failedCalls),
  };
  return (
    <section aria-labelledby={name}>
      <h2 id={name} class="section-head">
        {t(`board_${name}`)}
      </h2>
      <div class="card">
        <dl>
          {Object.entries(figures).map(([figure, text]) => (
            <div key={figure} data-figure={figure} data-nil={text === '0' || undefined}>
              <dt>{t(`board_${figure as keyof typeof figures}`)}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
        <UsageList usage={usage} />
        {roughRuns > 0 && <p class="muted">{t('board_roughRuns', countText(roughRuns))}</p>}
        {slowest[0] && <h3>{t('board_slowest')}</h3>}
        <ol>
          {slowest.map(({ session, run, number }) => {
            const href = sessionHref(session.key, run.startedAt);
            return (
              <li key={href}>
                <a class="clip" href={href}>
                  {sessionName(session, live.find(({ key }) => key === session.key)?.tabTitle)}{' '}
                  <small>
                    {t('label_run', number)} · {momentText(run.startedAt)}
                  </small>
                </a>
                <Outcome outcome={run.outcome} />
                <span class="number">{lengthText(run)}</span>
              </li>
            );
          })}
        </ol>
      </div>
    </section>
  );
}
