import type { JSX } from 'preact';

const RING = 'M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11z';

const PATHS = {
  // States. "?", "!" and the tick mean what they do on the toolbar.
  call: 'M3 13l.7-3L11 2.7 13.3 5 6 12.3z',
  tool: 'M3 4.5L6.5 8 3 11.5M8.5 12H13',
  approval: 'M5.5 5.7a2.5 2.5 0 114 2c-.9.7-1.5 1.1-1.5 2.1M8 12.8v.1',
  output: 'M3 4.5h10M3 8h10M3 11.5h5.5',
  compaction: 'm5 2.5 3 3 3-3M5 13.5l3-3 3 3M3 8h10',
  disconnected: `${RING}M4.2 11.8l7.6-7.6`,
  trouble: 'M8 3v6.5M8 12.7v.1',

  // Outcomes.
  ok: 'M3.2 8.5l3.3 3.2 6.3-7',
  failed: 'M8 2.5l6 10.7H2zM8 6.8v2.4M8 11.2v.1',
  denied: `${RING}M5.5 8h5`,
  stopped: 'M4 4h8v8H4z',
  unknown: 'M6.2 2.8q1.8-.6 3.6 0M13.2 6.2q.6 1.8 0 3.6M9.8 13.2q-1.8.6-3.6 0M2.8 9.8q-.6-1.8 0-3.6',
  running: `${RING}M8 5v3.2l2 1.3`,

  // Controls.
  close: 'm4 4 8 8m0-8-8 8',
  left: 'M10 3.5 5.5 8l4.5 4.5',
  right: 'M6 3.5 10.5 8 6 12.5',
  collapse: 'm5 2.5 3 3 3-3M5 13.5l3-3 3 3',
  expand: 'm5 5.5 3-3 3 3M5 10.5l3 3 3-3',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  fit: 'M2 4v8M14 4v8M4.5 8h7M6.3 6.2 4.5 8l1.8 1.8M9.7 6.2 11.5 8 9.7 9.8',
  follow: 'M2.5 4h4M6 8h4M9.5 12h4',
  board: 'M2.5 3.5h6M5.5 8h8M4 12.5h5',
  panel: 'M2.5 3h11v10h-11zM9.5 3v10',
  options:
    'M2 4.5h6m3.5 0H14M2 11.5h2.5m3.5 0h6M8 4.5a1.75 1.75 0 1 0 3.5 0 1.75 1.75 0 1 0-3.5 0M4.5 11.5a1.75 1.75 0 1 0 3.5 0 1.75 1.75 0 1 0-3.5 0',
  rename: 'm3 13 .6-2.8 7.2-7.2 2.2 2.2-7.2 7.2zM9.3 4.5l2.2 2.2',
  delete: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  export: 'M8 2.5v7.5M5 7.2l3 3 3-3M3 11v2.5h10V11',
  go: 'M6.5 3.5H3v9.5h9.5V9.5M9.5 2.5h4v4M13.5 2.5 7.5 8.5',
  pick: 'M4 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M8 1.5v4M8 10.5v4M1.5 8h4M10.5 8h4',
  subagent: 'M4 3v4.5a2 2 0 0 0 2 2h6.5m-3-3 3 3-3 3',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: IconName;
  label: string;
  disabled?: boolean;
  isPressed?: boolean;
  onClick(): void;
}

/** It keeps the focus when it becomes disabled, so a keyboard does not lose its place. */
export function IconButton({ icon, label, disabled, isPressed, onClick }: ButtonProps): JSX.Element {
  return (
    <button
      class="quiet square"
      aria-label={label}
      title={label}
      aria-disabled={disabled}
      aria-pressed={isPressed}
      onClick={disabled ? undefined : onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
