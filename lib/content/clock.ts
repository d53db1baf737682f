export interface Clock {
  /** Epoch milliseconds that never run backwards. */
  now(): number;
  /** How far `now` is ahead of the wall clock, which has been set back by that much. */
  aheadMs(): number;
}

const TOLERANCE_MS = 1000;

/** Follows the wall clock forwards, so that a laptop's sleep counts as time passed, and the monotonic clock otherwise. */
export function createClock(
  wall: () => number = () => Date.now(),
  steady: () => number = () => performance.now(),
): Clock {
  let correction = 0;
  let last = { wall: wall(), steady: steady(), time: 0 };
  function now(): number {
    const read = { wall: wall(), steady: steady() };
    const lag = read.steady - last.steady - (read.wall - last.wall);
    if (lag > TOLERANCE_MS) correction += Math.round(lag);
    last = { ...read, time: Math.max(last.time, read.wall + correction) };
    return last.time;
  }
  function aheadMs(): number {
    now();
    return correction;
  }
  return { now, aheadMs };
}
