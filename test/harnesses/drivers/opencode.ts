import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import path from 'node:path';
import type { Driver, Place } from '../rig/driver.ts';
import { eventLog } from '../rig/event-log.ts';
import { writeFiles } from '../rig/files.ts';
import { MARKER } from '../rig/scripts.ts';

const version = '1.19.5';
const DISABLED = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'CLAUDE_CODE', 'EXTERNAL_SKILLS'];
const COMPOSER = '[data-component="prompt-input"]';
const MODEL_BUTTON = '[data-action="prompt-model"]';

const settings = (baseURL: string) => ({
  autoupdate: false,
  share: 'disabled',
  // Its git snapshots hold back a step's events while its tools already run.
  snapshot: false,
  lsp: false,
  formatter: false,
  enabled_providers: ['demo'],
  model: 'demo/scripted',
  small_model: 'demo/scripted',
  permission: { bash: { '*': 'allow', '* --ask': 'ask' } },
  provider: {
    demo: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL, apiKey: 'none' },
      models: {
        scripted: { name: 'Scripted', reasoning: true, tool_call: true, limit: { context: 200_000, output: 8000 } },
      },
    },
  },
});

/** Writes what opencode and its descendants need to start offline. `name` names their settings' folder and file. */
export async function prepare({ home, project, modelUrl }: Place, name = 'opencode'): Promise<void> {
  await writeFiles(home, {
    [`.config/${name}/${name}.json`]: settings(modelUrl),
    // It downloads ripgrep unless one is on the path. No script searches, so one that finds nothing will do.
    'bin/rg': '#!/bin/sh\nexit 1\n',
  });
  chmodSync(path.join(home, 'bin/rg'), 0o755);
  execFileSync('git', ['init', '--quiet'], { cwd: project, stdio: 'ignore' });
}

/** The environment variables that turn these features off. */
export const disabling = (features: string[], prefix = 'OPENCODE') =>
  Object.fromEntries(features.map((name) => [`${prefix}_DISABLE_${name}`, '1']));

const { events, listen } = eventLog('/global/event');

export const opencode: Driver = {
  name: 'opencode',
  version,
  // Its install script puts the binary in place.
  packages: { npm: [`opencode-ai@${version}`], npmScripts: true },

  async configure(place) {
    await prepare(place);
    // These two keep it from downloading its plugin package.
    await writeFiles(path.join(place.home, '.config/opencode'), {
      'node_modules/.keep': '',
      'package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': version } } } },
    });
    return {
      command: ['opencode', 'serve', '--hostname', '127.0.0.1', '--port', `${place.port}`],
      env: { OPENCODE_PURE: '1', ...disabling(DISABLED) },
    };
  },
  readyPath: '/global/health',

  tools: {
    work: (command, needsApproval) => ({
      name: 'bash',
      input: { command: needsApproval ? `${command} --ask` : command, description: `Work ${MARKER}` },
    }),
    question: (question, options) => ({
      name: 'question',
      input: {
        questions: [{ question, header: 'Way', options: options.map((label) => ({ label, description: '' })) }],
      },
    }),
    subagent: (prompt) => ({
      name: 'task',
      input: { description: `Errand ${MARKER}`, prompt, subagent_type: 'general' },
    }),
  },

  buttons: {
    model: MODEL_BUTTON,
    stop: '[data-action="prompt-submit"][data-icon="stop"]',
    approve: 'button::-p-text(Allow once)',
    deny: 'button::-p-text(Deny)',
  },
  async open(page, { origin, project }) {
    await page.goto(`${origin}/${Buffer.from(project).toString('base64url')}/session`);
    await page.waitForSelector(`${MODEL_BUTTON} ::-p-text(Scripted)`, { timeout: 90_000 });
  },
  async newSession(page) {
    await page.locator('button[aria-label="New session"]').click();
    await page.waitForFunction(() => location.pathname === '/new-session');
    await page.waitForSelector(MODEL_BUTTON);
  },
  async prompt(page, text) {
    listen(page);
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
  },
  async answer(page) {
    await page.locator('button::-p-text(Left)').click();
    await page.locator('button::-p-text(Submit)').click();
  },

  async executions(_, callIds) {
    return callIds.map((id) => {
      const own = events.map(({ payload }) => payload.properties).filter((update) => update?.part?.callID === id);
      const { time, input } = own.at(-1)!.part.state;
      // A call's own start is from before its approval. The shell first reports its output as it starts the command.
      const start = input.command.endsWith('--ask') ? own.find(({ part }) => part.state.metadata)!.time : time.start;
      return { start, end: time.end };
    });
  },
};
