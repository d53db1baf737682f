import { addApp } from '../rig/app.ts';
import type { Driver } from '../rig/driver.ts';

const version = '1.65.0';
const COMPOSER = '[data-testid="stChatInputTextArea"]';

/** It has no decoder, so all that is shown of it is inferred. */
export const streamlit: Driver = {
  name: 'streamlit',
  version,
  packages: { condaForge: ['python=3.12', `streamlit=${version}`, 'httpx'] },

  async configure(place) {
    await addApp('streamlit', place);
    return {
      command: ['streamlit', 'run', 'app.py'],
      env: {
        MODEL_URL: place.modelUrl,
        // With an address given, it does not look up the machine's external one.
        STREAMLIT_SERVER_ADDRESS: '127.0.0.1',
        STREAMLIT_SERVER_PORT: `${place.port}`,
        STREAMLIT_SERVER_HEADLESS: 'true',
        STREAMLIT_SERVER_FILE_WATCHER_TYPE: 'none',
        STREAMLIT_BROWSER_GATHER_USAGE_STATS: 'false',
      },
    };
  },
  readyPath: '/_stcore/health',

  tools: { work: (command) => ({ name: 'bash', input: { command } }) },

  buttons: { model: '[data-testid="stSelectbox"] [role="combobox"]', stop: '[data-testid="stStatusWidget"] button' },
  async open(page, { origin }) {
    await page.goto(origin);
    await page.waitForSelector(COMPOSER);
  },
  async prompt(page, text) {
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
  },
};
