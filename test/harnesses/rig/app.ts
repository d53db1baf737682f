import { existsSync } from 'node:fs';
import { cp, readFile, symlink } from 'node:fs/promises';
import path from 'node:path';
import type { Place } from './driver.ts';

/** For a harness that runs its user's agent: makes `apps/<name>` the project, with the installed packages in reach. */
export async function addApp(name: string, { installed, project }: Place): Promise<void> {
  await cp(path.join(import.meta.dirname, '../apps', name), project, { recursive: true });
  const [from, to] = [path.join(installed, 'node_modules'), path.join(project, '../node_modules')];
  if (existsSync(from) && !existsSync(to)) await symlink(from, to);
}

/** Each app logs the start, end and command of every execution of its tools. */
export async function appExecutions({ project }: Place, callIds: string[]) {
  const lines = (await readFile(path.join(project, 'executions.log'), 'utf8')).split('\n');
  return callIds.map((id) => {
    const [start, end] = lines.find((line) => line.includes(` ${id} `))!.split(' ');
    return { start: Number(start), end: Number(end) };
  });
}

/** The address of the MCP server that the app `mcp-tools` starts. */
export const mcpUrl = ({ project }: Place) => readFile(path.join(project, 'mcp-url'), 'utf8');
