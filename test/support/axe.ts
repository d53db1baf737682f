import axe from 'axe-core';
import type { Page } from 'puppeteer-core';

/** What axe finds wrong with a page as it stands, in light and in dark. It needs Chromium. */
export async function violations(page: Page, within = 'html'): Promise<string[]> {
  await page.evaluate(axe.source);
  const found: string[] = [];
  for (const value of ['dark', 'light']) {
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    const results = (await page.evaluate(`axe.run(${JSON.stringify(within)})`)) as axe.AxeResults;
    for (const { id, nodes } of results.violations) found.push(...nodes.map(({ html }) => `${value}: ${id}: ${html}`));
  }
  return found;
}
