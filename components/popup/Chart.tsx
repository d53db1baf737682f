import type { VNode } from 'preact';
import { SPAN_KINDS, type Span } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { lengthText, stepName, timingText } from '../../lib/text/run';
import { durationText, tickText } from '../../lib/text/time';
import { percent, ticksOf } from '../timeline/axis';
import type { RunDetail } from './detail';
import { tracksOf } from './layout';

/** With more lanes than this, a track's lanes are drawn thin. */
const ROOMY_LANES = 5;
/** The share of a lane that one letter of a tool's name takes. */
const LETTER = 0.023;
const MOST_TICKS = 5;
const TRACK_NAMES = {
  model: 'label_model',
  you: 'kind_approval',
  tools: 'kind_tool',
  subagents: 'label_subagents',
} as const;

/** A run as a picture. The sentence above it and the calls below say the same in words. */
export function Chart({ detail }: { detail: RunDetail }): VNode | null {
  const totalMs = Math.max(1, detail.run.durationMs);
  const tracks = tracksOf(detail);
  if (tracks.length === 0) return null;
  const share = (ms: number): string => percent(Math.min(1, Math.max(0, ms / totalMs)));
  const whole = { from: 0, to: totalMs };
  const ticks = ticksOf([whole], whole, MOST_TICKS).map(({ ms }) => ms);
  const drawn = tracks.flatMap(({ lanes }) => lanes.flat());
  const kinds = SPAN_KINDS.filter((kind) => drawn.some((span) => span.kind === kind));

  return (
    <figure class="chart" style={{ '--step': share(ticks[1] ?? totalMs) }}>
      <div class="tracks" role="img" aria-label={t('popup_timeline', durationText(totalMs))}>
        {tracks.map(({ name, lanes }) => (
          <div
            key={name}
            class="track"
            data-track={name}
            data-thin={name === 'subagents' || lanes.length > ROOMY_LANES}
          >
            <span>{t(TRACK_NAMES[name])}</span>
            <div class="lanes">
              {lanes.map((lane) => (
                <div class="lane">
                  {lane.map((span) => (
                    <i
                      data-kind={span.kind}
                      data-outcome={span.outcome}
                      data-bound={span.batched || undefined}
                      title={spanText(span)}
                      style={{ '--from': share(span.startMs!), '--to': share(span.startMs! + span.durationMs) }}
                    >
                      {span.kind === 'tool' && span.durationMs / totalMs > LETTER * 5 && stepName(span)}
                    </i>
                  ))}
                </div>
              ))}
            </div>
          </div>
        ))}
        <div class="axis">
          {ticks.map((ms) => (
            <span style={{ left: share(ms) }} data-last={ms / totalMs > 0.94}>
              {tickText(ms)}
            </span>
          ))}
        </div>
      </div>
      <figcaption>
        {kinds.map((kind) => (
          <span key={kind} data-kind={kind}>
            {t(`kind_${kind}`)}
          </span>
        ))}
        {drawn.some(({ outcome }) => outcome === 'failed') && <span data-outcome="failed">{t('outcome_failed')}</span>}
      </figcaption>
    </figure>
  );
}

function spanText(span: Span): string {
  const outcome = span.outcome && t(`outcome_${span.outcome}`);
  return [stepName(span), outcome, lengthText(span), span.batched && timingText(span)].filter(Boolean).join(' · ');
}
