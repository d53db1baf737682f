import { existsSync } from 'node:fs';
import { cp, symlink } from 'node:fs/promises';
import path from 'node:path';
import type { Place } from './driver.ts';

/** For a harness that runs its user's agent: makes `apps/<name>` the project, with the installed packages in reach. */
export async function addApp(name: string, { installed, project }: Place): Promise<void> {
  await cp(path.join(import.meta.dirname, '../apps', name), project, { recursive: true });
  const [from, to] = [path.join(installed, 'node_modules'), path.join(project, '../node_modules')];
  if (existsSync(from) && !existsSync(to)) await symlink(from, to);
}
