import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ['**/*.test.ts'],
    // Timings are only worth checking while nothing else runs.
    fileParallelism: false,
    reporters: 'verbose',
    env: { ALL: '1' },
    testTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
    // The first start of a harness installs it.
    hookTimeout: 900_000,
  },
});
