export const LF = 10;

/**
 * Passes on a chunk of SSE, less each one-line event whose data begins with the same one of `deltas` as the event before
 * it. A burst of tokens then costs one search for line ends, and is never decoded.
 */
export function createThinner(
  deltas: string[],
  pass: (part: Uint8Array) => void,
  isNeeded?: () => boolean,
): (chunk: Uint8Array) => void {
  const prefixes = deltas.map((delta) => new TextEncoder().encode(`data: ${delta}`));
  return (chunk) => {
    let from = 0;
    let previous: Uint8Array | undefined;
    for (let start = 0, end; (end = chunk.indexOf(LF, start)) >= 0;) {
      const isEvent = start >= 2 && chunk[start - 2] === LF && chunk[end + 1] === LF;
      const prefix = isEvent ? prefixAt(chunk, start, prefixes) : undefined;
      if (prefix && prefix === previous) {
        const isFirst = start > from;
        if (isFirst) pass(chunk.subarray(from, start));
        from = isFirst && isNeeded?.() ? start : end + 2;
      }
      previous = prefix;
      start = isEvent ? end + 2 : end + 1;
    }
    pass(from > 0 ? chunk.subarray(from) : chunk);
  };
}

function prefixAt(chunk: Uint8Array, start: number, prefixes: Uint8Array[]): Uint8Array | undefined {
  for (const prefix of prefixes) {
    let same = 0;
    while (same < prefix.length && chunk[start + same] === prefix[same]) same++;
    if (same === prefix.length) return prefix;
  }
  return undefined;
}
