export const LF = 10;

/**
 * Passes on a chunk of SSE, less each one-line event whose data begins with the same one of `deltas` as the event before
 * it. A token then costs one search for its line's end, and is never decoded. `isNeeded` can ask for one all the same.
 */
export function createThinner(
  deltas: string[],
  pass: (part: Uint8Array) => void,
  isNeeded?: () => boolean,
): (chunk: Uint8Array) => void {
  const prefixes = deltas.map((delta) => new TextEncoder().encode(`data: ${delta}`));
  /** The prefix of the event just before, which may have ended the last chunk. */
  let previous: Uint8Array | undefined;
  let isBetweenEvents = false;
  return (chunk) => {
    let from = 0;
    for (let start = 0, end; (end = lineEnd(chunk, start)) < chunk.length;) {
      const isEvent = (start === 0 ? isBetweenEvents : chunk[start - 2] === LF) && chunk[end + 1] === LF;
      const prefix = isEvent ? prefixAt(chunk, start, prefixes) : undefined;
      if (prefix && prefix === previous) {
        const isFirst = start > from || start === 0;
        if (start > from) pass(chunk.subarray(from, start));
        from = isFirst && isNeeded?.() ? start : end + 2;
      }
      previous = prefix;
      start = isEvent ? end + 2 : end + 1;
    }
    isBetweenEvents = chunk[chunk.length - 1] === LF && chunk[chunk.length - 2] === LF;
    if (from < chunk.length) pass(from > 0 ? chunk.subarray(from) : chunk);
  };
}

/** For a short line, this is quicker than a call of `indexOf`. */
function lineEnd(chunk: Uint8Array, at: number): number {
  while (at < chunk.length && chunk[at] !== LF) at++;
  return at;
}

function prefixAt(chunk: Uint8Array, start: number, prefixes: Uint8Array[]): Uint8Array | undefined {
  for (const prefix of prefixes) {
    let same = 0;
    while (same < prefix.length && chunk[start + same] === prefix[same]) same++;
    if (same === prefix.length) return prefix;
  }
  return undefined;
}
