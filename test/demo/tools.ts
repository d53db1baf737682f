import { execFile } from 'node:child_process';
import { glob, readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { tool, type ToolSet } from 'ai';
import { z } from 'zod';

const inProject = (file: string) => path.resolve(import.meta.dirname, '../..', file);

/** A tool that does its work, and takes at least `ms` over it so that there is something to watch. */
const unhurried = (work: (input: any) => Promise<string>) =>
  tool({
    inputSchema: z.looseObject({ ms: z.number() }),
    execute: (input, { abortSignal }) => {
      const least = sleep(input.ms, undefined, { signal: abortSignal });
      return work(input).finally(() => least);
    },
  });

export const TOOLS: ToolSet = {
  list_files: unhurried(async ({ folder }) => `${(await readdir(inProject(folder))).length} entries`),
  read_file: unhurried(async ({ file }) => `${(await readFile(inProject(file))).length} bytes`),
  search_code: unhurried(async ({ text }) => {
    const sources = await Array.fromAsync(glob('lib/**/*.ts', { cwd: inProject('.') }), (file) =>
      readFile(inProject(file), 'utf8'),
    );
    return `found in ${sources.filter((source) => source.includes(text)).length} files`;
  }),
  run_command: unhurried(async () => (await promisify(execFile)(process.execPath, ['--version'])).stdout.trim()),
};

export const APPROVALS = { run_command: 'user-approval' } as const;
