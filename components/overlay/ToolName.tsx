import type { JSX } from 'preact';

/** A long name wraps between its words, and is never cut off. */
export function ToolName({ name, isSmall }: { name: string; isSmall?: boolean }): JSX.Element {
  return (
    <span class={isSmall ? 'name small' : 'name'}>
      {name.split(/(?<=[_.:/])(?=[^_])/).flatMap((word, index) => (index ? [<wbr />, word] : word))}
    </span>
  );
}
