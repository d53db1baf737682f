import { addApp, appExecutions } from '../rig/app.ts';
import type { Driver } from '../rig/driver.ts';
import { writeFiles } from '../rig/files.ts';

const version = '1.31.0';
const COMPOSER = 'form textarea';

export const mastra: Driver = {
  name: 'mastra',
  version,
  packages: {
    npm: [
      `mastra@${version}`,
      '@mastra/core@1.85.0',
      '@mastra/deployer@1.82.0',
      '@mastra/memory@1.41.2',
      '@mastra/libsql@1.31.1',
      'zod@4.6.7',
    ],
  },

  async configure(place) {
    await addApp('mastra', place);
    await writeFiles(place.project, { 'package.json': { name: 'demo', type: 'module' } });
    return {
      command: ['mastra', 'dev'],
      env: {
        PROJECT: place.project,
        MODEL_URL: place.modelUrl,
        PORT: `${place.port}`,
        MASTRA_TELEMETRY_DISABLED: '1',
        MASTRA_OFFLINE: '1',
        MASTRA_AUTO_REFRESH_PROVIDERS: 'false',
        AUTO_BLOCK_EXTERNAL_PROVIDERS: '1',
      },
    };
  },
  readyPath: '/api/agents',
  executions: appExecutions,

  tools: {
    work: (command, needsApproval) => ({ name: needsApproval ? 'deploy' : 'bash', input: { command } }),
    question: (question, options) => ({
      name: 'ask_user',
      input: { question, options: options.map((label) => ({ label })) },
    }),
    subagent: (prompt) => ({ name: 'agent-helper', input: { prompt } }),
  },

  buttons: {
    model: 'form button[role="combobox"] ~ button[role="combobox"]',
    stop: 'form button[aria-label^="Cancel"]',
    approve: 'button:enabled::-p-text(Approve)',
    deny: 'button:enabled::-p-text(Decline)',
  },
  async open(page, { origin }) {
    await page.goto(`${origin}/agents/demo/threads/new`);
    await page.waitForSelector(mastra.buttons.model!);
  },
  async newSession(page) {
    await page.locator('a[href$="/threads/new"]').click();
  },
  async prompt(page, text) {
    // In a narrow chat, a tooltip can lie over it.
    await (await page.waitForSelector(COMPOSER))!.focus();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
    // Until the thread is in the address, a reload would open another. Without signals, that takes the whole run.
    await page.waitForFunction(`MASTRA_AGENT_SIGNALS === 'false' || !location.pathname.endsWith('/new')`, {
      polling: 100,
    });
  },
  async answer(page) {
    await page.locator('label::-p-text(Left)').click();
  },
};
