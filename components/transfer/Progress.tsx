import type { JSX } from 'preact';

/** How much of a file has been read or written, from 0 to 1. With no `share`, it only shows that work goes on. */
export function Progress({ label, share }: { label: string; share?: number }): JSX.Element {
  return (
    <div class="progress">
      {share === undefined ? <progress key="busy" aria-label={label} /> : <progress aria-label={label} value={share} />}
      {share !== undefined && <span aria-hidden="true">{Math.floor(share * 100)}%</span>}
    </div>
  );
}
