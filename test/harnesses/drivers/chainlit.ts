import { addApp, appExecutions } from '../rig/app.ts';
import type { Driver } from '../rig/driver.ts';

const version = '2.10.0';
// Chainlit's own list cannot be solved on a partial copy of conda-forge. `stand_ins.py` fills in what this one lacks.
const DEPENDENCIES = `python=3.12 aiofiles=25.1.0 asyncer=0.0.17 click=8.5.0 dataclasses-json=0.6.7 fastapi=0.136.3
  filetype=1.2.0 httpx=0.28.1 mcp=1.28.1 nest-asyncio=1.6.0 packaging=26.3 pydantic=2.14.1 pyjwt=2.15.1
  python-dotenv=1.2.4 python-multipart=0.0.32 python-socketio=5.16.2 starlette=1.6.0 tomli=2.5.0 uvicorn=0.48.0
  watchfiles=1.1.1 websockets=17.2`.split(/\s+/);
const COMPOSER = '#chat-input';

export const chainlit: Driver = {
  name: 'chainlit',
  version,
  packages: { condaForge: DEPENDENCIES, condaForgeFiles: [`noarch/chainlit-${version}-pyhd8ed1ab_0.conda`] },

  async configure(place) {
    await addApp('chainlit', place);
    return {
      command: `python stand_ins.py run app.py --headless --host 127.0.0.1 --port ${place.port}`.split(' '),
      env: { MODEL_URL: place.modelUrl },
    };
  },
  readyPath: '/',
  executions: appExecutions,

  tools: {
    work: (command, needsApproval) => ({ name: needsApproval ? 'deploy' : 'bash', input: { command } }),
    question: (question, options) => ({ name: 'ask_user', input: { question, options } }),
  },

  buttons: { stop: '#stop-button', approve: 'button::-p-text(Approve)', deny: 'button::-p-text(Cancel)' },
  async open(page, { origin }) {
    await page.goto(origin);
    await page.waitForSelector(COMPOSER);
  },
  async newSession(page) {
    await page.locator('#new-chat-button').click();
    await page.locator('#confirm').click();
  },
  async prompt(page, text) {
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    await page.locator('#chat-submit').click();
  },
  async answer(page) {
    await page.locator('button::-p-text(Left)').click();
  },
};
