export type Queue = <T>(task: () => Promise<T>) => Promise<T>;

/** Runs tasks one after another, so that each sees what the one before it wrote. */
export function createQueue(): Queue {
  let latest: Promise<unknown> = Promise.resolve();
  return (task) => {
    const turn = latest.then(task);
    latest = turn.catch(() => {});
    return turn;
  };
}

/** The queue for history and presences. */
export const inTurn = createQueue();

/** A tab has one place in the queue, however many of its frames are asking. */
export function inTabsTurn<T>(tabId: number, task: () => Promise<T>): Promise<T> {
  return navigator.locks.request(`tab ${tabId}`, () => inTurn(task));
}
