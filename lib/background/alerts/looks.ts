import type { Alert } from './rank';

/** Each state's sign and colour, on the toolbar and on tabs' icons. The sign says it without the colour. */
export const LOOKS = {
  needsYou: { sign: '?', colour: '#8b3ddb' },
  failed: { sign: '!', colour: '#d12f37' },
  finished: { sign: '✓', colour: '#0b8375' },
  working: { sign: '…', colour: '#2b66e6' },
} as const;

export type Look = keyof typeof LOOKS;

export const LOOK_NAMES = Object.keys(LOOKS) as Look[];

/** An agent that died looks like one that failed. The words beside the sign tell which. */
export function lookOf(alert: Alert): Look {
  return alert === 'lost' ? 'failed' : alert;
}

/** The icon's files by size, for a state or at rest. */
export function iconFiles(look?: Look): Record<number, string> {
  const sizes = look ? [16, 32, 128] : [16, 32, 48, 128];
  return Object.fromEntries(sizes.map((size) => [size, `icons/${look ?? 'icon'}-${size}.png`]));
}
