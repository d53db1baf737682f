import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Driver, Place } from '../rig/driver.ts';
import { writeFiles } from '../rig/files.ts';
import { questionTool } from '../rig/question.ts';
import { MARKER } from '../rig/scripts.ts';

const version = '0.24.4';
const MODEL_BUTTON = '[data-web-shell-model-button]';
const CHOICE = '[data-web-shell-permission-option]';
/** The message box has a glow of dots around it, which a check by pixels would take for content. */
const HIDE_GLOW = `{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('[class*="_dacAura_"] { opacity: 0 !important }');
  document.adoptedStyleSheets.push(sheet);
}`;

const settings = (baseUrl: string) => ({
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  ui: { enableFollowupSuggestions: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  security: { auth: { selectedType: 'openai' } },
  model: { name: 'scripted' },
  modelProviders: { openai: [{ id: 'scripted', name: 'scripted', baseUrl, envKey: 'OPENAI_API_KEY' }] },
  tools: { approvalMode: 'default' },
  permissions: { allow: ['Bash(./work *)', 'Agent'], ask: ['Bash(./work * --ask)'] },
});

/** The server's own journal of the session that made a call, as a second client gets it. */
async function journalOf({ home, origin }: Place, callId: string): Promise<any[]> {
  const chats = globSync(path.join(home, '.qwen/projects/*/chats/*.jsonl'));
  const session = path.parse(chats.find((chat) => readFileSync(chat, 'utf8').includes(callId))!).name;
  const { body } = await fetch(`${origin}/session/${session}/events`, { headers: { 'last-event-id': '0' } });
  const events = [];
  for await (const { event, data } of body!
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())) {
    if (event === 'replay_complete') break;
    events.push(JSON.parse(data));
  }
  return events;
}

export const qwen: Driver = {
  name: 'qwen',
  version,
  packages: { npm: [`@qwen-code/qwen-code@${version}`] },

  async configure({ home, port, modelUrl }) {
    await writeFiles(path.join(home, '.qwen'), { 'settings.json': settings(modelUrl) });
    return {
      command: ['qwen', 'serve', '--hostname', '127.0.0.1', '--port', `${port}`],
      env: { OPENAI_BASE_URL: modelUrl, OPENAI_API_KEY: 'none', QWEN_CODE_DISABLE_PRECONNECT: '1' },
    };
  },
  readyPath: '/capabilities',

  tools: {
    work: (command, needsApproval) => ({
      name: 'run_shell_command',
      input: {
        command: needsApproval ? `${command} --ask` : command,
        description: `Work ${MARKER}`,
        is_background: false,
      },
    }),
    question: questionTool('ask_user_question'),
    subagent: (prompt) => ({
      name: 'agent',
      input: { description: `Errand ${MARKER}`, prompt, subagent_type: 'general-purpose', run_in_background: false },
    }),
  },

  buttons: {
    model: MODEL_BUTTON,
    stop: '[data-web-shell-composer-submit][class*="sendBtnRunning"]',
    approve: `${CHOICE} ::-p-text(Yes, allow once)`,
    deny: `${CHOICE} ::-p-text(Reject)`,
  },
  async open(page, { origin }) {
    await page.evaluateOnNewDocument(HIDE_GLOW);
    await page.goto(origin);
    await page.waitForSelector(`${MODEL_BUTTON} ::-p-text(scripted)`, { timeout: 90_000 });
  },
  async prompt(page, text) {
    await page.locator('.cm-content').click();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
  },
  async answer(page) {
    await page.locator('[data-web-shell-ask-option] ::-p-text(Left)').click();
    await page.locator('[data-web-shell-ask-panel] button::-p-text(Submit)').click();
  },
  async newSession(page) {
    await page.locator('button::-p-text(New task)').click();
    await page.waitForFunction(() => location.pathname === '/');
  },

  async executions(place, callIds) {
    const journal = await journalOf(place, callIds[0]!);
    return callIds.map((id) => {
      const updates = journal.filter(({ data }) => data.update?.toolCallId === id);
      const asked = journal.find(({ data }) => data.toolCall?.toolCallId === id);
      // An approved call is never `in_progress`: it starts with the answer.
      const start = asked
        ? journal.findLast(({ data }) => data.requestId === asked.data.requestId)
        : updates.find(({ data }) => data.update.status === 'in_progress');
      return { start: start._meta.serverTimestamp, end: updates.at(-1)._meta.serverTimestamp };
    });
  },
};
