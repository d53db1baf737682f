// Passing a chunk through a second stream costs more than decoding it. So the reads of a stand-in's first reader go to
// `ReadAhead`, which answers them itself for as long as the page simply takes one chunk after another.
import type { Copy, ReadAhead } from './read-ahead';
import { afterCall, aroundCall } from './wrap';

/** By stream, until it has a reader, and then by that reader. */
export const shortcuts = new WeakMap<object, { source: ReadAhead; copy: Copy }>();

export function tapReaders(): void {
  afterCall(ReadableStream.prototype, 'getReader', (stream, _, reader: object) => {
    const shortcut = shortcuts.get(stream);
    if (shortcuts.delete(stream) && !shortcut!.copy.hasRead) shortcuts.set(reader, shortcut!);
  });
  const { prototype } = ReadableStreamDefaultReader;
  aroundCall(prototype, 'read', (call, reader) => {
    const shortcut = shortcuts.get(reader);
    return shortcut?.source.readFor(shortcut.copy, call) ?? call();
  });
  aroundCall(prototype, 'releaseLock', (call, reader) => {
    shortcuts.get(reader)?.copy.answer?.();
    shortcuts.delete(reader);
    return call();
  });
}
