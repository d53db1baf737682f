import type { JSX } from 'preact';

const PATHS = {
  left: 'M10 3.5 5.5 8l4.5 4.5',
  right: 'M6 3.5 10.5 8 6 12.5',
  collapse: 'm5 2.5 3 3 3-3M5 13.5l3-3 3 3',
  expand: 'm5 5.5 3-3 3 3M5 10.5l3 3 3-3',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  fit: 'M2 4v8M14 4v8M4.5 8h7M6.3 6.2 4.5 8l1.8 1.8M9.7 6.2 11.5 8 9.7 9.8',
  follow: 'M2.5 4h4M6 8h4M9.5 12h4',
  rename: 'm3 13 .6-2.8 7.2-7.2 2.2 2.2-7.2 7.2zM9.3 4.5l2.2 2.2',
  delete: 'M3 4.5h10M6.5 4.5V3h3v1.5M4.5 4.5 5 13h6l.5-8.5',
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface Props {
  icon: keyof typeof PATHS;
  label: string;
  disabled?: boolean;
  isPressed?: boolean;
  onClick(): void;
}

/** It keeps the focus when it becomes disabled, so a keyboard does not lose its place. */
export function IconButton({ icon, label, disabled, isPressed, onClick }: Props): JSX.Element {
  return (
    <button
      class="quiet icon-button"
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
