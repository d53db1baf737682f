import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { built, launch, type Launch, type Running } from './browser.ts';

/** No driver can answer Chromium's permission prompt, so this runs a copy that has notifications from the start. */
export async function launchNotifying({ name = 'chromium', ...options }: Launch): Promise<Running> {
  const extension = await mkdtemp(path.join(tmpdir(), 'waitlight-'));
  await cp(built(name), extension, { recursive: true });
  const file = path.join(extension, 'manifest.json');
  const manifest = JSON.parse(await readFile(file, 'utf8'));
  // It stays optional too, or Firefox would refuse a page's request for it.
  manifest.permissions.push(...manifest.optional_permissions);
  await writeFile(file, JSON.stringify(manifest));
  // A test machine may have no notification service, so Firefox draws its own.
  const prefs = { 'alerts.useSystemBackend': false, ...options.prefs };
  const running = await launch({ ...options, name, extension, prefs });
  return { ...running, close: () => running.close().finally(() => rm(extension, { recursive: true })) };
}
