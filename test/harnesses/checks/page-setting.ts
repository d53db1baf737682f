import type { Bench } from './bench.ts';

/** Runs a check with another value for a server's setting that the page reads from a global, which saves a restart. */
export async function withGlobal({ page, harness }: Bench, name: string, value: unknown, check: () => Promise<void>) {
  const { identifier } = await page.evaluateOnNewDocument(
    `Object.defineProperty(window, '${name}', { get: () => ${JSON.stringify(value)}, set() {} })`,
  );
  await harness.open(page).finally(() => page.removeScriptToEvaluateOnNewDocument(identifier));
  await check();
  await harness.open(page);
}
