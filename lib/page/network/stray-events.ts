// When Firefox has read a script's stream as a response's body, it sends `rejectionhandled` for a promise that was never
// unhandled. The page would not have heard that of the browser's own stream, so it is not told of ours.
import type { ReadAhead } from './read-ahead';

/** Bodies that are being read whole. One that fails causes no event. */
let expected: ReadAhead[] = [];

export function expectStrayEvent(source: ReadAhead): void {
  expected = [...expected.filter(({ failure }) => !failure), source];
}

export function hideStrayEvents(): void {
  const unhandled = new WeakSet<Promise<unknown>>();
  addEventListener('unhandledrejection', ({ promise }) => unhandled.add(promise), true);
  const onHandled = (event: PromiseRejectionEvent): void => {
    if (event.reason !== undefined || unhandled.has(event.promise)) return;
    const index = expected.findIndex(({ isDone, failure }) => isDone && !failure);
    if (index < 0) return;
    expected.splice(index, 1);
    event.stopImmediatePropagation();
  };
  addEventListener('rejectionhandled', onHandled, true);
}
