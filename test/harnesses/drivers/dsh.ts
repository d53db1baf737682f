import type { Driver, Place } from '../rig/driver.ts';
import { writeFiles } from '../rig/files.ts';
import { MARKER } from '../rig/scripts.ts';

const version = '0.1.0-rc.8';
// npm hangs if it resolves these peers itself, and a newer cordis crashes at boot.
const PEERS = `anonymous-user-id atomic-write bash-local code-runtime compaction fs invariants output-retention sandbox
  scope session-telemetry session-title-llm shell spill subagent-in-process-driver timeout workflow`.split(/\s+/);
const CORDIS = `cordis@4.0.1 cordis-plugin-group@1.0.1 cordis-plugin-hmr@1.0.16 cordis-plugin-include@1.0.6
  cordis-plugin-loader@1.0.2 cordis-plugin-timer@1.1.3`.split(/\s+/);
const COMPOSER = '[data-composer-card] textarea';

async function call({ origin }: Place, method: string, payload: object): Promise<any> {
  const response = await fetch(`${origin}/api/${method}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ type: 'client-request', rpcId: crypto.randomUUID(), method, payload }),
  });
  return (await response.json()).result.value;
}

export const dsh: Driver = {
  name: 'dsh',
  version,
  packages: {
    npm: [`dsh@${version}`, ...PEERS.map((peer) => `dsh-${peer}@${version}`), ...CORDIS].map(
      (name) => `@deepseek-ai/${name}`,
    ),
  },

  async configure({ home, port, modelUrl }) {
    await writeFiles(home, {
      '.dsh/cordis.patch.yml': [{ id: 'web-search-deepseek', disabled: true }],
      '.dsh/settings.yaml': { 'ui-onboarding': { welcomeNoticeVersion: '2026-08-13.1' } },
    });
    return {
      command: ['dsh', 'web', '--no-open', '--host', '127.0.0.1', '--port', `${port}`],
      env: {
        DEEPSEEK_BASE_URL: modelUrl,
        DEEPSEEK_API_KEY: 'none',
        DSH_TELEMETRY_DISABLED: '1',
        DSH_PERMISSION_MODE: 'workspace-write',
      },
    };
  },
  readyPath: '/',

  tools: {
    work: (command, needsApproval) => ({
      name: 'bash',
      input: {
        command,
        description: `Work ${MARKER}`,
        ...(needsApproval && { sandbox_permissions: 'danger-full-access', justification: `Because ${MARKER}` }),
      },
    }),
    question: (question, options) => ({
      name: 'ask_user_question',
      input: { questions: [{ id: 'q', question, options: options.map((label) => ({ label })) }] },
    }),
    subagent: (prompt) => ({
      name: 'subagent',
      input: { description: `Errand ${MARKER}`, prompt, run_in_background: false },
    }),
  },

  buttons: {
    model: '[data-slot="conversation.input.model"] button[aria-haspopup="menu"]',
    stop: 'button[aria-label="Stop generating"]',
    approve: 'button::-p-text(Allow once)',
    deny: 'button::-p-text(Reject)',
  },
  async open(page, place) {
    // Without a workspace the page asks for a folder.
    await call(place, 'workspace.create', { path: place.project });
    await page.goto(place.origin);
    await dsh.newSession!(page);
  },
  async newSession(page) {
    await page.locator('button[aria-label="New session"]').click();
    await page.waitForSelector(dsh.buttons.model!);
  },
  async prompt(page, text) {
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    await page.locator('button[aria-label="Send message"]').click();
  },
  async answer(page) {
    await page.locator('button::-p-text(Left)').click();
    await page.locator('button::-p-text(Submit)').click();
  },

  async executions(place, callIds) {
    const { items } = await call(place, 'session.list', {});
    const logs = await Promise.all(items.map(({ sessionId }: any) => call(place, 'session.history', { sessionId })));
    const events = logs.flatMap((log) => log.events.map(({ event }: any) => event));
    return callIds.map((id) => {
      const [called, asked] = events.filter(({ data }) => data.callId === id);
      const start = asked ? events.findLast(({ data }) => data.id === asked.data.id) : called;
      return { start: start.time, end: events.find(({ data }) => data.message?.source?.callId === id).time };
    });
  },
};
