// Durations and times of day, in words.
import { t } from './i18n';

/** A running clock, in whole seconds: "4s", "2m 05s". */
export function clockText(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0');
  if (seconds < 60) return t('unit_seconds', seconds);
  if (seconds < 3600) return t('unit_minutes', Math.floor(seconds / 60), two(seconds));
  return t('unit_hours', Math.floor(seconds / 3600), two(seconds / 60));
}

/** A finished duration: "38ms", "2.3s", "41s", "2m 05s". */
export function durationText(ms: number): string {
  if (ms < 999.5) return t('unit_ms', Math.round(ms));
  return ms < 9950 ? t('unit_seconds', (ms / 1000).toFixed(1)) : clockText(ms + 500);
}

/** A duration to the millisecond: "0.038s", "2m 05.300s". `digits` are those after the point. */
export function exactText(ms: number, digits = 3): string {
  const whole = Math.round(ms);
  const [hours, minutes] = [Math.floor(whole / 3600_000), Math.floor(whole / 60_000) % 60];
  const seconds = ((whole % 60_000) / 1000).toFixed(digits);
  if (whole < 60_000) return t('unit_seconds', seconds);
  const padded = seconds.replace(/^\d(?!\d)/, '0$&');
  return hours
    ? t('unit_exactHours', hours, String(minutes).padStart(2, '0'), padded)
    : t('unit_minutes', minutes, padded);
}

/** A round duration on an axis, with no needless digit: "0", "1.5s", "2m". */
export function tickText(ms: number): string {
  if (ms === 0) return '0';
  if (ms < 1000) return durationText(ms);
  if (ms % 3600_000 === 0) return t('unit_wholeHours', ms / 3600_000);
  if (ms % 60_000 === 0) return ms < 3600_000 ? t('unit_wholeMinutes', ms / 60_000) : clockText(ms);
  return exactText(
    ms,
    [1000, 100, 10, 1].findIndex((unit) => ms % unit === 0),
  );
}

/** A time of day, with its date unless that is today. */
export function momentText(at: number, now = Date.now()): string {
  const [then, today] = [new Date(at), new Date(now)];
  return then.toLocaleString(navigator.language, {
    ...(then.getFullYear() !== today.getFullYear() && { year: 'numeric' }),
    ...(then.toDateString() !== today.toDateString() && { month: 'short', day: 'numeric' }),
    hour: 'numeric',
    minute: '2-digit',
  });
}
