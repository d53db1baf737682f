import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import type { Driver, Place } from './driver.ts';
import { commandFolders } from './install.ts';
import { until } from './until.ts';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Starts a harness's server with none of the user's settings or keys, and returns a function that kills it. */
export async function startServer(driver: Driver, place: Place): Promise<() => Promise<void>> {
  const { command, env } = await driver.configure(place);
  const PATH = [
    path.join(place.home, 'bin'),
    ...commandFolders(place.installed),
    path.dirname(process.execPath),
    process.env.PATH,
  ];
  const child = spawn(command[0]!, command.slice(1), {
    cwd: place.project,
    env: { PATH: PATH.join(path.delimiter), HOME: place.home, LANG: 'C.UTF-8', DO_NOT_TRACK: '1', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    // A process group of its own, so that its children die with it.
    detached: true,
  });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  const alive = () => child.exitCode === null && child.signalCode === null;
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));

  const killGroup = () => alive() && process.kill(-child.pid!, 'SIGKILL');
  const quit = () => process.exit(1);
  process.on('exit', killGroup);
  for (const signal of SIGNALS) process.on(signal, quit);
  async function kill() {
    process.off('exit', killGroup);
    for (const signal of SIGNALS) process.off(signal, quit);
    killGroup();
    await exited;
  }

  async function answers() {
    if (!alive()) throw new Error('It exited');
    const signal = AbortSignal.timeout(2000);
    return (await fetch(place.origin + driver.readyPath, { signal }).catch(() => undefined))?.ok;
  }
  try {
    await until('an answer', answers, 150_000);
  } catch (cause) {
    await kill();
    throw new Error(`${driver.name} did not start:\n${output.slice(-4000)}`, { cause });
  }
  return kill;
}
