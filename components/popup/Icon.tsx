import type { VNode } from 'preact';

const PATHS = {
  board: 'M2.5 3.5h6M5.5 8h8M4 12.5h5',
  options:
    'M2 4.5h6m3.5 0H14M2 11.5h2.5m3.5 0h6M8 4.5a1.75 1.75 0 1 0 3.5 0 1.75 1.75 0 1 0-3.5 0M4.5 11.5a1.75 1.75 0 1 0 3.5 0 1.75 1.75 0 1 0-3.5 0',
  rename: 'm3 13 .7-3.1 7-7a1.2 1.2 0 0 1 1.7 0l.7.7a1.2 1.2 0 0 1 0 1.7l-7 7z',
  delete: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  export: 'M8 2.5v7.5M5 7.2l3 3 3-3M3 11v2.5h10V11',
  go: 'M6.5 3.5H3v9.5h9.5V9.5M9.5 2.5h4v4M13.5 2.5 7.5 8.5',
  pick: 'M4 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M8 1.5v4M8 10.5v4M1.5 8h4M10.5 8h4',
  back: 'M9.5 3.5 5 8l4.5 4.5',
  done: 'm3.5 8.5 3 3 6-7',
  failed: 'm4 4 8 8m0-8-8 8',
  denied: 'M3 8a5 5 0 1 0 10 0A5 5 0 1 0 3 8m1.5 3.5 7-7',
  stopped: 'M4.5 4.5h7v7h-7z',
  unknown: 'M5.5 6a2.5 2.5 0 1 1 3.7 2.2C8.4 8.7 8 9.1 8 10m0 2.7v.1',
  running: 'M2.5 8a5.5 5.5 0 1 0 11 0 5.5 5.5 0 1 0-11 0M8 5v3.2l2 1.3',
  needsYou: 'M8 3v6.5M8 12.7v.1',
  subagent: 'M4 3v4.5a2 2 0 0 0 2 2h6.5m-3-3 3 3-3 3',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({ name, label, onClick }: { name: IconName; label: string; onClick(): void }): VNode {
  return (
    <button class="quiet square" aria-label={label} title={label} onClick={onClick}>
      <Icon name={name} />
    </button>
  );
}
