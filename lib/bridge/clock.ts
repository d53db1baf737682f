/**
 * Epoch milliseconds that never run backwards. It follows the wall clock forwards, so that a laptop's sleep counts as
 * time passed, and the monotonic clock when the wall clock is set back.
 */
export function createClock(
  wall: () => number = Date.now,
  steady: () => number = () => performance.now(),
): () => number {
  const TOLERANCE_MS = 1000;
  let correction = 0;
  let last = { wall: wall(), steady: steady(), time: 0 };
  return () => {
    const now = { wall: wall(), steady: steady() };
    const lag = now.steady - last.steady - (now.wall - last.wall);
    if (lag > TOLERANCE_MS) correction += Math.round(lag);
    last = { ...now, time: Math.max(last.time, now.wall + correction) };
    return last.time;
  };
}
