import { addApp, appExecutions, mcpUrl } from '../rig/app.ts';
import type { Driver } from '../rig/driver.ts';

const version = '9222';
const COMPOSER = 'form textarea';

export const llamaCpp: Driver = {
  name: 'llama-cpp',
  version,
  packages: { condaForge: [`llama.cpp=${version}=cpu*`] },

  async configure(place) {
    await addApp('llama-cpp', place);
    await addApp('mcp-tools', place);
    return {
      command: ['node', 'serve.mjs', 'node', 'proxy.mjs'],
      env: { PORT: `${place.port}`, MODEL_URL: place.modelUrl },
    };
  },
  readyPath: '/health',
  executions: appExecutions,

  // The server's own tool is always allowed, and the page asks about an MCP server's.
  tools: {
    work: (command, needsApproval) => ({
      name: needsApproval ? 'deploy' : 'exec_shell_command',
      input: { command, timeout: 60 },
    }),
  },

  buttons: {
    model: 'form button[style*="100cqw"]',
    stop: 'form button:has(.lucide-square)',
    approve: 'button::-p-text(Allow once)',
    deny: 'button::-p-text(Deny)',
  },
  async open(page, place) {
    const settings = {
      alwaysAllowedTools: ['builtin:exec_shell_command'],
      config: { mcpServers: JSON.stringify([{ id: 'work', enabled: true, url: await mcpUrl(place) }]) },
      mcpDefaultEnabled: [{ serverId: 'work', enabled: true }],
    };
    await page.goto(`${place.origin}/health`);
    await page.evaluate((items) => {
      for (const [key, value] of items) localStorage.setItem(`LlamaUi.${key}`, JSON.stringify(value));
    }, Object.entries(settings));
    await page.goto(place.origin);
    await page.waitForSelector(COMPOSER);
  },
  async newSession(page) {
    await page.$eval('a[href^="?new_chat"]', (link) => link.click());
  },
  async prompt(page, text) {
    // An error leaves a dialog open.
    await (await page.$('[role="alertdialog"] button'))?.click();
    await page.waitForSelector('[role="alertdialog"]', { hidden: true });
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
  },
};
