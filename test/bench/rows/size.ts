// The scripts that the browser really parses in a page with no agent.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from '../../support/server.ts';
import { CHAT } from '../rig/chat.ts';
import { openTab, type Sides } from '../rig/sides.ts';
import type { Line } from '../rig/table.ts';

export async function size({ extended, own }: Sides): Promise<Line[]> {
  const { origin } = own(
    await serve({
      '/': CHAT,
      '/items': (_, response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{"items":[]}'),
    }),
  );
  const page = await openTab(extended);
  const session = await page.createCDPSession();
  const scripts: Promise<{ name: string; isInPage: boolean; kB: number }>[] = [];
  session.on('Debugger.scriptParsed', ({ url, scriptId, executionContextAuxData }) => {
    if (!url.startsWith('chrome-extension:')) return;
    const facts = { name: url.split('/').at(-1)!, isInPage: executionContextAuxData.isDefault };
    const reading = session.send('Debugger.getScriptSource', { scriptId });
    scripts.push(reading.then(({ scriptSource }) => ({ ...facts, kB: Buffer.byteLength(scriptSource) / 1000 })));
  });
  await session.send('Debugger.enable');
  await page.goto(origin);
  await page.type('textarea', 'Milk');
  await page.evaluate(`fetch('/items', { method: 'POST', body: '{"title":"Milk"}' }).then((reply) => reply.json())`);
  await sleep(2000);

  const all = await Promise.all(scripts);
  const inPage = all.filter(({ isInPage }) => isInPage);
  assert(inPage.length > 0 && all.length > inPage.length, 'Both worlds have a script');
  const lineOf = (measure: string, some: typeof all, atMost: number): Line => ({
    measure,
    samples: [some.reduce((sum, { kB }) => sum + kB, 0)],
    unit: 'kB',
    atMost,
    note: some.map(({ name }) => `\`${name}\``).join(', '),
  });
  return [lineOf('Script in a page with no agent', all, 24.7), lineOf("Of that, in the page's own world", inPage, 50)];
}
