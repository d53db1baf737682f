// Claude Code and Codex have no web UI of their own, so they are run behind ours.
import path from 'node:path';
import { speakAgentApis } from '../rig/agent-apis.ts';
import type { Driver, Place } from '../rig/driver.ts';
import { writeFiles } from '../rig/files.ts';
import { MARKER } from '../rig/scripts.ts';

/** As they are on a WebSocket; as objects in server-sent events, with POSTs back; or as strings in socket.io's packets. */
export type Envelope = 'bare' | 'nested' | 'quoted';

const serve = (agent: string, envelope: Envelope, { port }: Place) => [
  'node',
  path.join(import.meta.dirname, '../apps/agent-bridge/serve.mjs'),
  agent,
  envelope,
  `${port}`,
];

/** Both agents are set to ask before a command that begins with `bash`. */
const shell = (command: string, needsApproval: boolean) => (needsApproval ? `bash ${command}` : command);
const choices = (options: string[]) => options.map((label) => ({ label, description: label }));

const bridge = {
  readyPath: '/',
  buttons: { stop: '#halt', approve: '#yes', deny: '#no' },
  async open(page, { origin }) {
    await page.goto(`${origin}/?${Date.now()}`);
    await page.waitForSelector('#text:enabled', { timeout: 90_000 });
  },
  // This works in a hidden tab too.
  prompt: (page, text) =>
    page.$eval(
      'input',
      (field, value) =>
        void Object.assign(field, { value }).dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' })),
      text,
    ),
  answer: (page) => page.locator('#yes').click(),
} satisfies Partial<Driver>;

export const claudeCode = (by: 'stream-json' | 'sdk', envelope: Envelope): Driver => ({
  ...bridge,
  name: 'claude-code',
  // The SDK brings Claude Code 2.1.358.
  version: '0.3.358',
  packages: { npm: ['@anthropic-ai/claude-agent-sdk@0.3.358'] },
  async configure(place) {
    const permissions = { allow: ['Bash(./work *)'], ask: ['Bash(bash *)'] };
    await writeFiles(place.home, { '.claude/settings.json': { permissions, model: 'scripted' } });
    return {
      command: serve(by, envelope, place),
      env: {
        INSTALLED: place.installed,
        ANTHROPIC_BASE_URL: await speakAgentApis(place.modelUrl),
        ANTHROPIC_API_KEY: 'none',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        DISABLE_TELEMETRY: '1',
        DISABLE_AUTOUPDATER: '1',
        DISABLE_ERROR_REPORTING: '1',
      },
    };
  },
  tools: {
    work: (...args) => ({ name: 'Bash', input: { command: shell(...args), description: MARKER } }),
    question: (question, options) => ({
      name: 'AskUserQuestion',
      input: { questions: [{ question, header: 'Way', multiSelect: false, options: choices(options) }] },
    }),
    subagent: (prompt) => ({
      name: 'Agent',
      input: { description: MARKER, prompt, run_in_background: prompt.startsWith('play held') },
    }),
  },
});

const codexSettings = (modelUrl: string) => `
model = "gpt-5.5"
model_provider = "demo"
approval_policy = "on-request"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, default_mode_request_user_input = true }
model_providers.demo = { name = "Demo", base_url = "${modelUrl}/v1", wire_api = "responses", request_max_retries = 0 }
`;

export const codex = (envelope: Envelope): Driver => ({
  ...bridge,
  name: 'codex',
  version: '0.177.4',
  packages: { npm: ['@openai/codex@0.177.4'] },
  async configure(place) {
    await writeFiles(place.home, {
      '.codex/config.toml': codexSettings(await speakAgentApis(place.modelUrl)),
      '.codex/rules/default.rules': 'prefix_rule(pattern = ["bash"], decision = "prompt")',
    });
    return { command: serve('codex', envelope, place) };
  },
  tools: {
    work: (...args) => ({ name: 'exec_command', input: { cmd: shell(...args), login: false, yield_time_ms: 30_000 } }),
    question: (question, options) => ({
      name: 'request_user_input',
      input: { questions: [{ id: 'way', header: 'Way', question, options: choices(options) }] },
    }),
    subagent: (message) => ({ name: 'multi_agent_v1.spawn_agent', input: { message } }),
  },
});
