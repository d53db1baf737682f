import { expect, test, vi } from 'vitest';
import { newestRelease } from '../harnesses/rig/newest.ts';

test.for([
  [
    { npm: ['@a/cli@1.2.0', '@a/web@1.2.0', 'zod@4.1.0'] },
    ['npm', '@a/cli'],
    { npm: ['@a/cli@2.0.0', '@a/web@2.0.0', 'zod@latest'] },
  ],
  [
    { condaForge: ['python=3.12', 'a.cpp=1.2.0=cpu*'] },
    ['conda-forge', 'a.cpp'],
    { condaForge: ['python=3.12', 'a.cpp=2.0.0=cpu*'] },
  ],
  [
    { condaForgeFiles: ['noarch/a-b-1.2.0-py_0.conda'] },
    ['conda-forge', 'a-b'],
    { condaForgeFiles: ['noarch/a-b-2.0.0-py_0.conda'] },
  ],
] as any[])('%j moves to the newest release', async ([pinned, asked, packages]) => {
  const lookUp = vi.fn(async () => '2.0.0');
  expect(await newestRelease({ version: '1.2.0', packages: pinned }, lookUp)).toEqual({ version: '2.0.0', packages });
  expect(lookUp.mock.calls).toEqual([asked]);
});

test('a harness that is pinned to its newest release keeps every pin', async () => {
  const release = { version: '1.2.0', packages: { npm: ['a@1.2.0', 'zod@4.1.0'] } };
  expect(await newestRelease(release, async () => '1.2.0')).toEqual(release);
});
