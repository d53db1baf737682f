import type { Alert } from './rank';

/** Each state's sign and colour, on the toolbar and on tabs' icons. `path` draws the sign in an icon's corner. */
export const LOOKS = {
  needsYou: { sign: '?', colour: '#8b3ddb', path: 'M9.4 9.6a1.6 1.6 0 112.5 1.3c-.6.4-.9.6-.9 1M11 14v.1' },
  failed: { sign: '!', colour: '#d12f37', path: 'M11 8.2v3.3M11 13.8v.1' },
  finished: { sign: '✓', colour: '#0b8375', path: 'M8.6 11.2l1.7 1.7 3.1-3.6' },
  working: { sign: '…', colour: '#2b66e6', path: 'M8.5 11h.1M11 11h.1M13.5 11h.1' },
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
