import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for `look` to return something, and returns it. */
export async function until<T>(what: string, look: () => T | Promise<T>, timeoutMs = 40_000) {
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Waited ${timeoutMs / 1000} s for ${what}`);
}
