// The store packages, made from the latest commit outside the checkout.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { version } from '../../package.json' with { type: 'json' };
import { startDemo } from '../demo/server.ts';
import { launch } from '../support/browser.ts';
import { BROWSERS } from '../support/each-browser.ts';
import { inside } from '../support/inside.ts';
import { visit } from '../support/visit.ts';
import { install } from './rig/install.ts';

const PACKAGES = ['chrome', 'chrome-unpacked', 'firefox', 'sources'];
const folder = await mkdtemp(path.join(os.tmpdir(), 'waitlight-release-'));

const run = (cwd: string, command: string, args: string[], env = {}) =>
  promisify(execFile)(command, args, { cwd: path.join(folder, cwd), env: { ...process.env, ...env } });
const zipIn = (project: string, name: string) => path.join(folder, project, `.output/waitlight-${version}-${name}.zip`);
const hashOf = async (file: string) =>
  createHash('sha256')
    .update(await readFile(file))
    .digest('hex');

beforeAll(async () => {
  const repository = pathToFileURL(path.resolve(import.meta.dirname, '../..')).href;
  // As Git for Windows does by default.
  await run('.', 'git', ['clone', '--config', 'core.autocrlf=true', repository, 'clone']);
  await run('clone', 'npm', ['run', 'zip']);
  for (const name of PACKAGES) await run('.', 'unzip', ['-q', zipIn('clone', name), '-d', name]);
});
afterAll(() => rm(folder, { recursive: true, force: true }));

test('a checkout with the settings of Git for Windows has no CRLF', async () => {
  const { stdout } = await run('clone', 'git', ['ls-files', '--eol']);
  expect(stdout).toContain('w/lf');
  expect(stdout.match(/^.*w\/(crlf|mixed).*$/gm)).toBeNull();
});

test('the source archive’s own instructions make the same files, byte for byte', { timeout: 600_000 }, async () => {
  const [, commands] = /```sh\n(.+?)```/s.exec(await readFile(path.join(folder, 'sources/BUILD.md'), 'utf8'))!;
  await run('sources', 'bash', ['-ec', commands!], { TZ: 'Asia/Shanghai' });
  for (const name of PACKAGES) expect(await hashOf(zipIn('sources', name))).toBe(await hashOf(zipIn('clone', name)));
});

test('web-ext lint finds only the `innerHTML` of an unchanged Preact', { timeout: 600_000 }, async () => {
  const webExt = path.join(
    await install('web-ext', '10.9.0', { npm: ['web-ext@10.9.0'] }),
    'node_modules/.bin/web-ext',
  );
  const { stdout } = await run('firefox', webExt, ['lint', '--output', 'json'], { NO_UPDATE_NOTIFIER: '1' });
  const { errors, warnings, notices } = JSON.parse(stdout);
  expect([errors, notices]).toEqual([[], []]);
  expect(warnings).not.toEqual([]);
  for (const { file, line, column } of warnings) {
    const code = (await readFile(path.join(folder, 'firefox', file), 'utf8')).split('\n')[line - 1]!;
    expect(code.slice(column - 1, column + 40)).toMatch(/^\(?[\w$]+\.innerHTML=[\w$]+\.__html/);
  }
});

test.for(
  BROWSERS.flatMap((name) => {
    const target = name === 'firefox' ? name : 'chrome';
    return [[name, target] as const, [name, `clone/.output/${target}-mv3`] as const];
  }),
)('in %s, the folder %s shows a run and keeps it', async ([name, unpacked]) => {
  const running = await launch({ name, extension: path.join(folder, unpacked) });
  onTestFinished(running.close);
  await inside(running);
  const { page, shows, ended } = await visit(running, await startDemo());
  await page.locator('button::-p-text(An approval)').click();
  await shows('approval run_command');
  await page.locator('button::-p-text(Approve)').click();
  await ended('completed');
  const popup = await running.open('popup.html');
  await expect.poll(() => popup.evaluate('document.querySelector(".run")?.textContent')).toContain('run_command');
});
