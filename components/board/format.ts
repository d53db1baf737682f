import { hostText, sessionFacts, type Nameable } from '../../lib/text/session';
import { t } from '../../lib/text/i18n';
import { durationText } from '../../lib/text/time';

const NUMBER = new Intl.NumberFormat();
const CLOCK = new Intl.DateTimeFormat(navigator.language, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
  hourCycle: 'h23',
});

export const NONE = '–';

export function countText(count: number): string {
  return NUMBER.format(count);
}

/** A duration to the millisecond: "0.038s", "2m 05.300s". `digits` are those after the point. */
export function exactText(ms: number, digits = 3): string {
  const whole = Math.round(ms);
  const [hours, minutes] = [Math.floor(whole / 3600_000), Math.floor(whole / 60_000) % 60];
  const seconds = ((whole % 60_000) / 1000).toFixed(digits);
  if (whole < 60_000) return t('unit_seconds', seconds);
  const padded = seconds.replace(/^\d(?!\d)/, '0$&');
  return hours ? t('board_hours', hours, String(minutes).padStart(2, '0'), padded) : t('unit_minutes', minutes, padded);
}

/** A round offset on an axis, with no needless digit. */
export function tickText(ms: number): string {
  if (ms < 1000) return durationText(ms);
  return exactText(
    ms,
    [1000, 100, 10, 1].findIndex((unit) => ms % unit === 0),
  );
}

export function timeText(ms: number | undefined): string {
  return ms === undefined ? NONE : durationText(ms);
}

/** A date and time to the millisecond. */
export function instantText(at: number): string {
  return CLOCK.format(at);
}

/** The line under a session's name: its site, and what tells it from others unless the name says that already. */
export function placeText(session: Nameable & { origin: string }, name: string): string {
  const facts = sessionFacts(session);
  return hostText(session.origin) + (facts === name ? '' : ` · ${facts}`);
}

/** A fraction as a CSS length. */
export function share(fraction: number): string {
  return `${(fraction * 100).toFixed(3)}%`;
}
