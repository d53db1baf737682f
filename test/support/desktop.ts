// A screen with a window manager, for what a headless browser fakes: window focus, the toolbar's popup, the tab strip.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { PNG } from 'pngjs';
import { vi } from 'vitest';

const PROGRAMS = ['Xvfb', 'openbox', 'xdotool', 'import'];

/** `.ci/run` installs the programs, so in CI a missing one is a failure. */
export const HAS_DESKTOP = !!process.env.CI || PROGRAMS.every((name) => spawnSync('which', [name]).status === 0);

export type Desktop = Awaited<ReturnType<typeof startDesktop>>;

/** Headed browsers that are launched from now on open on this screen. */
export async function startDesktop() {
  // By default the server resets when its last client leaves, as each `xdotool` does, and drops one that is connecting.
  const server = spawn('Xvfb', ['-displayfd', '1', '-noreset', '-nolisten', 'tcp', '-screen', '0', '1280x800x24']);
  process.env.DISPLAY = `:${Number(await once(server.stdout, 'data'))}`;
  const manager = spawn('openbox', { stdio: 'ignore' });
  const xdotool = async (...args: (string | number)[]) =>
    (await promisify(execFile)('xdotool', args.map(String))).stdout.trim();
  // This fails until the window manager is up.
  await vi.waitFor(() => xdotool('get_num_desktops'), { timeout: 20_000 });
  return {
    xdotool,
    /** Opens a window of another program, which takes the focus. Returns the way to close it. */
    async openProgram() {
      const program = spawn('display', ['-size', '200x100', '-title', 'Elsewhere', 'xc:gray'], { stdio: 'ignore' });
      await xdotool('search', '--sync', '--onlyvisible', '--name', 'Elsewhere', 'windowactivate', '--sync');
      return () => void program.kill();
    },
    /** What is on the screen, or in a part of it such as `1280x40+0+0`. */
    async screenshot(part = '1280x800+0+0') {
      const args = ['-silent', '-window', 'root', '-crop', part, 'png:-'];
      return PNG.sync.read((await promisify(execFile)('import', args, { encoding: 'buffer', maxBuffer: 1e8 })).stdout);
    },
    close() {
      manager.kill();
      server.kill();
    },
  };
}
