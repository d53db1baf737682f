import { globSync } from 'node:fs';
import path from 'node:path';
import type { Page } from 'puppeteer-core';
import { speakAgentApis } from '../rig/agent-apis.ts';
import type { Driver, Place } from '../rig/driver.ts';
import { writeFiles } from '../rig/files.ts';
import { questionTool } from '../rig/question.ts';
import { MARKER } from '../rig/scripts.ts';

const version = '1.37.3';
const COMPOSER = '.chat-composer-shell textarea';
const USER = { username: 'tester', password: 'only-for-tests' };

const codexSettings = (modelUrl: string) => `
model_provider = "demo"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
model_providers.demo = { name = "Demo", base_url = "${modelUrl}/v1", wire_api = "responses", request_max_retries = 0 }
`;

/** Makes the one account and the project, the first time. */
async function signIn({ origin, project }: Place): Promise<string> {
  const post = (route: string, body: object, token = '') =>
    fetch(`${origin}/api/${route}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    }).then((response): Promise<any> => response.json());
  const { token } = await post('auth/register', USER);
  if (!token) return (await post('auth/login', USER)).token;
  await post('user/complete-onboarding', {}, token);
  await post('projects/create-project', { path: project }, token);
  return token;
}

async function newSession(page: Page): Promise<void> {
  const button = () =>
    [...document.querySelectorAll('button')].find(
      (each) => each.innerText.trim() === 'New Session' && each.checkVisibility(),
    );
  await page.locator(button).click();
  await page.waitForFunction(() => location.pathname === '/');
  await page.waitForSelector(COMPOSER);
}

/** It brings both agents with it. */
export const cloudCli = (agent: 'claude' | 'codex'): Driver => ({
  name: 'cloudcli',
  version,
  // Version 13 comes built.
  packages: { npm: [`@cloudcli-ai/cloudcli@${version}`], npmOverrides: { 'better-sqlite3': '13' } },
  // It takes no project in /tmp.
  temporaryFolder: '/var/tmp',

  async configure({ installed, home, project, port, modelUrl }) {
    const modules = path.join(installed, 'node_modules');
    const apis = await speakAgentApis(modelUrl);
    await writeFiles(home, {
      '.claude/settings.json': { permissions: { allow: ['Bash(./work *)'], ask: ['Bash(bash *)'] } },
      '.codex/config.toml': codexSettings(apis),
    });
    return {
      // The `cloudcli` command always checks for an update.
      command: ['node', path.join(modules, '@cloudcli-ai/cloudcli/dist-server/server/index.js')],
      env: {
        HOST: '127.0.0.1',
        SERVER_PORT: `${port}`,
        WORKSPACES_ROOT: path.dirname(project),
        DATABASE_PATH: path.join(home, 'cloudcli.db'),
        CLAUDE_CLI_PATH: globSync(path.join(modules, '@anthropic-ai/claude-agent-sdk-*/claude'))[0]!,
        ANTHROPIC_BASE_URL: apis,
        ANTHROPIC_API_KEY: 'none',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        DISABLE_TELEMETRY: '1',
        DISABLE_AUTOUPDATER: '1',
        DISABLE_ERROR_REPORTING: '1',
      },
    };
  },
  readyPath: '/health',

  tools: {
    work: (command, needsApproval) =>
      agent === 'codex'
        ? { name: 'exec_command', input: { cmd: command, login: false, yield_time_ms: 30_000 } }
        : { name: 'Bash', input: { command: needsApproval ? `bash ${command}` : command, description: MARKER } },
    question: questionTool('AskUserQuestion'),
    subagent: (prompt) => ({
      name: 'Agent',
      input: { description: MARKER, prompt, run_in_background: prompt.startsWith('play held') },
    }),
  },

  buttons: {
    model: 'button[aria-label="Select model and reasoning effort"]',
    stop: '.chat-composer-shell button[aria-label="Stop"]',
    // It runs Codex in a way that cannot ask.
    ...(agent === 'claude' && { approve: 'button::-p-text(Allow once)', deny: 'button::-p-text(Deny)' }),
  },
  async open(page, place) {
    const stored = {
      'auth-token': await signIn(place),
      'selected-provider': agent,
      'claude-model': 'sonnet',
      'codex-model': 'gpt-5.5',
    };
    await page.goto(`${place.origin}/health`);
    await page.evaluate((items) => void Object.assign(localStorage, items), stored);
    await page.goto(place.origin);
    await page.waitForSelector(COMPOSER, { timeout: 90_000 });
    // A question has a pulsing dot, so no two pictures of it would be alike.
    await page.addStyleTag({ content: '.animate-pulse, .animate-ping { animation: none }' });
  },
  async prompt(page, text) {
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    // For a while after a run the page may still take it for open, and would queue the prompt.
    await page.locator('.chat-composer-shell button[aria-label="Send"]').click();
  },
  async answer(page) {
    await page.locator('.chat-composer-shell button ::-p-text(Left)').click();
    await page.locator('.chat-composer-shell button::-p-text(Submit)').click();
  },
  newSession,
});
