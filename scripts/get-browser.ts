// Makes sure that there is a browser for the demo and the tests.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { Browser, detectBrowserPlatform, install, resolveBuildId } from '@puppeteer/browsers';
import { DOWNLOADS, findBrowser } from './find-browser';

function isRootOnDebian(): boolean {
  const release = '/etc/os-release';
  return process.getuid?.() === 0 && existsSync(release) && /^ID=debian$/m.test(readFileSync(release, 'utf8'));
}

async function getBrowser(): Promise<void> {
  if (isRootOnDebian()) {
    console.log("No browser was found. Installing Debian's Chromium…");
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    execSync('apt-get update -qq && apt-get install -y -qq chromium', { stdio: ['ignore', 'ignore', 'inherit'], env });
    return;
  }
  console.log(`No browser was found. Downloading Chrome for Testing to ${DOWNLOADS}…`);
  const buildId = await resolveBuildId(Browser.CHROME, detectBrowserPlatform()!, 'stable');
  await install({ browser: Browser.CHROME, buildId, cacheDir: DOWNLOADS });
}

try {
  if (!findBrowser('chromium')) await getBrowser();
} catch (error) {
  console.error(`That failed: ${(error as Error).message}`);
  console.error('Install Chrome, Chromium or Edge, or set CHROMIUM_PATH to its program, and try again.');
  process.exitCode = 1;
}
