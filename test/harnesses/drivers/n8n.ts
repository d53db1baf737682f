import path from 'node:path';
import type { Page } from 'puppeteer-core';
import { addApp, appExecutions, mcpUrl } from '../rig/app.ts';
import type { Driver, Place } from '../rig/driver.ts';

const version = '2.41.1';
const COMPOSER = '[data-testid="chat-input"] textarea';
const OFF = `DIAGNOSTICS_ENABLED VERSION_NOTIFICATIONS_ENABLED VERSION_NOTIFICATIONS_WHATS_NEW_ENABLED TEMPLATES_ENABLED
  DYNAMIC_BANNERS_ENABLED PERSONALIZATION_ENABLED COMMUNITY_PACKAGES_ENABLED LICENSE_AUTO_RENEW_ENABLED SECURE_COOKIE`;

/** The address of each server's agent. */
const agents = new WeakMap<Place, string>();

/** Makes the owner's account, which signs the browser in, and an agent. Returns the address of the agent's chat. */
async function addAgent(page: Page, place: Place): Promise<string> {
  const { origin, modelUrl } = place;
  await page.goto(`${origin}/healthz`);
  const call = (route: string, body?: object) =>
    page.evaluate(
      async (url, text) => {
        const headers = { 'content-type': 'application/json', 'browser-id': (localStorage['n8n-browserId'] = 'test') };
        const response = await fetch(url, { method: text ? 'POST' : 'GET', headers, body: text });
        if (!response.ok) throw new Error(`${url}: ${await response.text()}`);
        return (await response.json()).data.id as string;
      },
      `/rest/${route}`,
      JSON.stringify(body),
    );
  await call('owner/setup', { email: 'test@example.com', firstName: 'Test', lastName: 'Test', password: 'Loopback1' });
  const projectId = await call('projects/personal');
  const data = { apiKey: 'none', url: modelUrl };
  const credential = await call('credentials', { name: 'scripted', type: 'deepSeekApi', data, projectId });
  const url = await mcpUrl(place);
  const mcpServers = [{ name: 'work', url, approval: { mode: 'selected', tools: ['deploy'] } }];
  const schema = { name: 'Demo', model: 'deepseek/scripted', credential, instructions: 'Help.', mcpServers };
  const agentId = await call(`projects/${projectId}/agents/v2`, { name: schema.name, schema });
  return `${origin}/projects/${projectId}/agents/${agentId}/preview`;
}

export const n8n: Driver = {
  name: 'n8n',
  version,
  packages: { npm: [`n8n@${version}`], npmBuilds: ['sqlite3'] },

  async configure(place) {
    await addApp('mcp-tools', place);
    return {
      command: ['node', 'serve.mjs', 'n8n', 'start'],
      env: {
        ...Object.fromEntries(OFF.split(/\s+/).map((name) => [`N8N_${name}`, 'false'])),
        N8N_LISTEN_ADDRESS: '127.0.0.1',
        N8N_PORT: `${place.port}`,
        N8N_RUNNERS_BROKER_PORT: '0',
        // No code node is used, so no process need be started to run one.
        N8N_RUNNERS_MODE: 'external',
        N8N_RUNNERS_AUTH_TOKEN: 'unused',
        N8N_DISABLED_MODULES: 'mcp-registry',
        NODE_COMPILE_CACHE: path.join(place.installed, 'compile-cache'),
      },
    };
  },
  readyPath: '/healthz/readiness',
  executions: appExecutions,

  tools: {
    work: (command, needsApproval) => ({ name: needsApproval ? 'work_deploy' : 'work_bash', input: { command } }),
  },

  buttons: {
    stop: 'button[aria-label^="Stop"]',
    approve: '[data-testid="agent-approval-approve"]',
    deny: '[data-testid="agent-approval-reject"]',
  },
  async open(page, place) {
    if (!agents.has(place)) agents.set(place, await addAgent(page, place));
    await page.goto(`${agents.get(place)}?newSession=true`, { timeout: 90_000 });
    await page.waitForSelector(COMPOSER, { timeout: 90_000 });
  },
  async newSession(page) {
    await page.locator('[data-testid="agent-preview-new-chat-btn"]').click();
  },
  async prompt(page, text) {
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
  },
};
