import type { JSX } from 'preact';

const PATHS = {
  call: 'M3 13l.7-3L11 2.7 13.3 5 6 12.3z',
  tool: 'M3 4.5L6.5 8 3 11.5M8.5 12H13',
  approval: 'M5.5 3.5v9M10.5 3.5v9',
  output: 'M3 4.5h10M3 8h10M3 11.5h5.5',
  disconnected: 'M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM4.2 11.8l7.6-7.6',
  ok: 'M3.2 8.5l3.3 3.2 6.3-7',
  failed: 'M8 2.5l6 10.7H2zM8 6.8v2.4M8 11.2v.1',
  denied: 'M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM5.5 8h5',
  stopped: 'M4 4h8v8H4z',
  unknown: 'M5.5 5.7a2.5 2.5 0 114 2c-.9.7-1.5 1.1-1.5 2.1M8 12.8v.1',
  close: 'M4.5 4.5l7 7M11.5 4.5l-7 7',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
