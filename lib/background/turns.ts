let latest: Promise<unknown> = Promise.resolve();

/** Runs tasks one after another, so that each sees what the one before it wrote. */
export function inTurn<T>(task: () => Promise<T>): Promise<T> {
  const turn = latest.then(task);
  latest = turn.catch(() => {});
  return turn;
}
