import path from 'node:path';
import { addApp, mcpUrl } from '../rig/app.ts';
import type { Driver, Place } from '../rig/driver.ts';

const version = '3.1.4';
const CHAT = 'flowise-fullchatbot >>>';
const COMPOSER = `${CHAT} textarea`;

/** The address of each server's chat. */
const chats = new WeakMap<Place, string>();

/** An agentflow of two nodes: the start, and an agent with two tools. */
function flowOf(modelUrl: string, toolsUrl: string) {
  const node = (name: string, inputs: object) => ({
    id: `${name}_0`,
    type: 'agentFlow',
    data: { id: `${name}_0`, name, label: name, category: 'Agent Flows', inputParams: [], inputs },
  });
  const tool = (name: string, needsApproval: boolean) => ({
    agentSelectedTool: 'customMCP',
    agentSelectedToolRequiresHumanInput: needsApproval,
    agentSelectedToolConfig: { mcpServerConfig: JSON.stringify({ url: toolsUrl }), mcpActions: JSON.stringify([name]) },
  });
  const start = node('startAgentflow', { startInputType: 'chatInput' });
  const agent = node('agentAgentflow', {
    agentModel: 'chatOpenAICustom',
    agentModelConfig: { modelName: 'scripted', basepath: modelUrl, temperature: 0, streaming: true },
    agentTools: [tool('bash', false), tool('deploy', true)],
    agentEnableMemory: true,
    agentMemoryType: 'allMessages',
  });
  const edge = {
    source: start.id,
    sourceHandle: `${start.id}-output-startAgentflow`,
    target: agent.id,
    targetHandle: agent.id,
  };
  return { nodes: [start, agent], edges: [edge] };
}

/** Makes the owner's account and a public agentflow, and returns the address of its chat. */
async function addFlow(place: Place): Promise<string> {
  const { origin, modelUrl } = place;
  const headers = { 'content-type': 'application/json', 'x-request-from': 'internal', cookie: '' };
  async function post(route: string, body: object) {
    const response = await fetch(`${origin}/api/v1/${route}`, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return response;
  }
  const [email, password] = ['test@example.com', 'Loopback-1'];
  await post('account/register', { user: { name: 'Test', email, credential: password } });
  const cookies = (await post('auth/login', { email, password })).headers.getSetCookie();
  headers.cookie = cookies.map((cookie) => cookie.split(';')[0]).join('; ');
  const flowData = JSON.stringify(flowOf(modelUrl, await mcpUrl(place)));
  const { id } = await (await post('chatflows', { name: 'Demo', type: 'AGENTFLOW', isPublic: true, flowData })).json();
  return `${origin}/chatbot/${id}`;
}

export const flowise: Driver = {
  name: 'flowise',
  version,
  packages: { npm: [`flowise@${version}`], npmBuilds: ['sqlite3'] },

  async configure(place) {
    await addApp('mcp-tools', place);
    return {
      command: ['node', 'serve.mjs', 'flowise', 'start'],
      env: {
        HOST: '127.0.0.1',
        PORT: `${place.port}`,
        DISABLE_FLOWISE_TELEMETRY: 'true',
        OFFLINE: 'true',
        MODEL_LIST_CONFIG_JSON: path.join(place.installed, 'node_modules/flowise-components/models.json'),
        // By default it calls no loopback address, and the model and the tools are both on one.
        HTTP_SECURITY_CHECK: 'false',
        OPENAI_API_KEY: 'none',
        LOG_PATH: place.home,
        NODE_COMPILE_CACHE: path.join(place.installed, 'compile-cache'),
      },
    };
  },
  readyPath: '/api/v1/ping',

  tools: { work: (command, needsApproval) => ({ name: needsApproval ? 'deploy' : 'bash', input: { command } }) },

  buttons: {
    stop: `${CHAT} button[title^="Stop"]`,
    approve: `${CHAT} button::-p-text(Proceed)`,
    deny: `${CHAT} button::-p-text(Reject)`,
  },
  async open(page, place) {
    if (!chats.has(place)) chats.set(place, await addFlow(place));
    await page.goto(chats.get(place)!);
    await page.waitForSelector(COMPOSER);
  },
  async prompt(page, text) {
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
  },
};
