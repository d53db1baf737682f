import type { VNode } from 'preact';
import { t } from '../../lib/text/i18n';
import { SPAN_KINDS, type Span } from '../../lib/model/timeline';
import { clockText, durationText } from '../../lib/text/time';
import type { RunDetail } from './detail';
import { ticksOf, tracksOf } from './layout';

/** With more lanes than this, a track's lanes are drawn thin. */
const ROOMY_LANES = 5;
/** The share of a lane that one letter of a tool's name takes. */
const LETTER = 0.023;

/** A run as a picture. The sentence above it and the calls below say the same in words. */
export function Chart({ detail }: { detail: RunDetail }): VNode | null {
  const totalMs = Math.max(1, detail.run.durationMs);
  const tracks = tracksOf(detail);
  if (tracks.length === 0) return null;
  const share = (ms: number): string => `${Math.min(100, Math.max(0, (100 * ms) / totalMs))}%`;
  const ticks = ticksOf(totalMs);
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
            <span>{t(`track_${name}`)}</span>
            <div class="lanes">
              {lanes.map((lane) => (
                <div class="lane">
                  {lane.map((span) => (
                    <i
                      data-kind={span.kind}
                      data-outcome={span.outcome}
                      title={spanText(span)}
                      style={{ '--from': share(span.startMs!), '--to': share(span.startMs! + span.durationMs) }}
                    >
                      {span.kind === 'tool' && span.durationMs / totalMs > LETTER * 5 && span.tool}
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

function spanText({ kind, tool, durationMs, outcome }: Span): string {
  const parts = [
    kind !== 'tool' && t(`kind_${kind}`),
    tool,
    outcome && t(`outcome_${outcome}`),
    durationText(durationMs),
  ];
  return parts.filter(Boolean).join(' · ');
}

function tickText(ms: number): string {
  if (ms === 0) return '0';
  if (ms % 3600_000 === 0) return t('axis_hours', ms / 3600_000);
  if (ms % 60_000 === 0) return t('axis_minutes', ms / 60_000);
  return ms % 1000 === 0 ? clockText(ms) : durationText(ms);
}
