import { copyFile, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { MARKER, type Call } from './scripts.ts';
import type { Truth } from './truth.ts';

/** Puts `./work` in a project. Harnesses without a shell tool run it from a tool of their own. */
export async function addWorkTool(project: string): Promise<void> {
  await copyFile(path.join(import.meta.dirname, 'work.sh'), path.join(project, 'work'));
  await writeFile(path.join(project, 'work.log'), '');
}

export const workCommand = (call: Call & { kind: 'work' }, callId: string) =>
  `./work ${callId} ${call.ms === Infinity ? 'held' : call.ms / 1000} ${call.fails ? 3 : 0} ${MARKER}`;

export const releaseWork = (project: string, callId: string) => writeFile(path.join(project, `${callId}.go`), '');

export async function readWorkLog(project: string): Promise<Omit<Truth, 'play'>[]> {
  const log = await readFile(path.join(project, 'work.log'), 'utf8');
  return [...log.matchAll(/^(tool-start|tool-end) (\S+) ([\d.]+)\n/gm)].map(([, what, callId, seconds]) => ({
    at: Math.round(Number(seconds) * 1000),
    what: what as Truth['what'],
    callId,
  }));
}
