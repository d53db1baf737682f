const [OPEN, CLOSE] = ['<think>', '</think>'];

/** Follows a reply's text to tell reasoning from the answer. A tag counts only at the start, and may be split anywhere. */
export function thinkTags(): (delta: string) => 'reasoning' | 'output' | undefined {
  let place: 'before' | 'inside' | 'answer' = 'before';
  let held = '';
  return (delta) => {
    if (place === 'answer') return 'output';
    held += delta;
    if (place === 'inside' || held.trimStart().startsWith(OPEN)) {
      const end = held.indexOf(CLOSE);
      place = end < 0 ? 'inside' : 'before';
      held = end < 0 ? held.slice(-CLOSE.length) : held.slice(end + CLOSE.length);
      if (end < 0) return 'reasoning';
    }
    held = held.trimStart();
    if (OPEN.startsWith(held)) return undefined;
    place = 'answer';
    return 'output';
  };
}
