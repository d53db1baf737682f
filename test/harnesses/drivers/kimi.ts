import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Driver } from '../rig/driver.ts';
import { writeFiles } from '../rig/files.ts';
import { MARKER } from '../rig/scripts.ts';

const version = '2.1.0';
const MODEL_BUTTON = 'button.model-pill';

const settings = (modelUrl: string) => `
default_model = "scripted"
default_permission_mode = "yolo"
telemetry = false

[providers.demo]
type = "openai"
base_url = "${modelUrl}"
api_key = "none"

[models.scripted]
provider = "demo"
model = "scripted"
max_context_size = 200000
capabilities = ["thinking", "tool_use"]
`;

const introduced = new Set<string>();

export const kimi: Driver = {
  name: 'kimi',
  version,
  packages: { npm: [`@moonshot-ai/kimi-code@${version}`] },

  async configure({ home, port, modelUrl }) {
    await writeFiles(home, { '.kimi-code/config.toml': settings(modelUrl) });
    return {
      command: ['kimi', 'web', '--no-open', '--host', '127.0.0.1', '--port', `${port}`],
      env: {
        KIMI_CODE_NO_AUTO_UPDATE: '1',
        KIMI_DISABLE_TELEMETRY: '1',
        KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: '0',
      },
    };
  },
  readyPath: '/',

  tools: {
    work: (command, needsApproval) => ({
      name: 'Bash',
      // In this mode it asks only about commands that look dangerous. The project has no such folder.
      input: { command: needsApproval ? `${command} || rm -rf absent` : command },
    }),
    question: (question, options) => ({
      name: 'AskUserQuestion',
      input: {
        questions: [{ question, header: 'Way', options: options.map((label) => ({ label, description: '' })) }],
      },
    }),
    subagent: (prompt) => ({ name: 'Agent', input: { description: `Errand ${MARKER}`, prompt } }),
  },

  buttons: {
    model: MODEL_BUTTON,
    stop: 'button[aria-label="Interrupt"]',
    approve: 'button.amain',
    deny: 'button::-p-text(Reject)',
  },
  async open(page, { home, origin, project }) {
    const token = readFileSync(path.join(home, '.kimi-code/server.token'), 'utf8').trim();
    await fetch(`${origin}/api/v1/workspaces`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ root: project }),
    });
    await page.goto(`${origin}/#token=${token}`);
    // The browser remembers that the introduction was skipped.
    if (!introduced.has(home)) await page.locator('button::-p-text(Skip)').click();
    introduced.add(home);
    await kimi.newSession!(page);
  },
  async newSession(page) {
    await page.locator('button.btn-new-chat').click();
    await page.waitForFunction(() => !location.pathname.startsWith('/sessions/'));
    await page.waitForSelector(MODEL_BUTTON);
  },
  async answer(page) {
    await page.waitForSelector('button::-p-text(Submit)');
    // The conversation shows earlier answers too.
    await (await page.$$('::-p-text(Left)')).at(-1)!.asLocator().click();
    await page.locator('button::-p-text(Submit)').click();
  },
  async prompt(page, text) {
    await page.locator('[aria-label="Message input"]').click();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
  },

  async executions({ home }, callIds) {
    const logs = globSync(path.join(home, '.kimi-code/sessions/*/*/agents/*/wire.jsonl'));
    const entries = logs
      .flatMap((file) => readFileSync(file, 'utf8').trim().split('\n'))
      .map((line) => JSON.parse(line));
    const timeOf = (type: string, id?: string) =>
      entries.find(({ event }) => event?.type === type && event.toolCallId === id)?.time ?? 0;
    // Commands that were called together run one after another.
    return callIds.map((id, index) => ({
      start: Math.max(timeOf('tool.call', id), timeOf('tool.result', callIds[index - 1])),
      end: timeOf('tool.result', id),
    }));
  },
};
