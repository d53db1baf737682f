import { addApp } from '../rig/app.ts';
import type { Driver } from '../rig/driver.ts';

const version = '6.8.0';
const COMPOSER = 'textarea[data-testid="textbox"]';

/** It has no decoder, so all that is shown of it is inferred. */
export const gradio: Driver = {
  name: 'gradio',
  version,
  // Gradio imports pytz, which pandas 3 no longer brings.
  packages: { condaForge: ['python=3.12', `gradio=${version}`, 'pytz'] },

  async configure(place) {
    await addApp('gradio', place);
    return {
      command: ['python', 'app.py'],
      env: {
        MODEL_URL: place.modelUrl,
        GRADIO_SERVER_NAME: '127.0.0.1',
        GRADIO_SERVER_PORT: `${place.port}`,
        // This turns off its check for a newer version too.
        GRADIO_ANALYTICS_ENABLED: 'False',
        GRADIO_SSR_MODE: 'False',
        HF_HUB_OFFLINE: '1',
        HF_HUB_DISABLE_TELEMETRY: '1',
      },
    };
  },
  readyPath: '/config',

  tools: { work: (command) => ({ name: 'bash', input: { command } }) },

  buttons: { stop: 'button.stop-button' },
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
