// Breaks each of the fold's rules in turn, in memory, and fails unless the generated runs notice.
import { AssertionError } from 'node:assert';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { BREAKS, type Break } from './breaks.ts';

const ROOT = path.resolve(import.meta.dirname, '../..');
const ENTRY = `export * from './check.ts'; export * from './wires/index.ts';`;

type Suite = typeof import('../unit/conformance/check.ts') & typeof import('../unit/conformance/wires/index.ts');

function broken([, file, from, to]: Break): string {
  const [before, after, ...more] = readFileSync(path.join(ROOT, 'lib', file), 'utf8').split(from);
  if (after === undefined || more.length > 0) throw new Error(`lib/${file} must have this once: ${from}`);
  return before + to + after;
}

async function load(change?: Break): Promise<Suite> {
  const [file, contents] = change ? [path.join(ROOT, 'lib', change[1]), broken(change)] : [];
  const { outputFiles } = await build({
    stdin: { contents: ENTRY, resolveDir: path.join(ROOT, 'test/unit/conformance') },
    bundle: true,
    write: false,
    platform: 'node',
    format: 'esm',
    logLevel: 'error',
    plugins: [
      {
        name: 'break',
        setup: ({ onLoad }) =>
          onLoad({ filter: /\.ts$/ }, ({ path }) => (path === file ? { contents, loader: 'ts' } : undefined)),
      },
    ],
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0]!.contents).toString('base64')}`);
}

/** The first of the generated test's runs that is read wrongly. A crash shows only that the break was badly written. */
function firstFailure({ check, seedsOf, WIRES }: Suite): string | undefined {
  const all = Object.keys(WIRES).flatMap((name) =>
    Array.from({ length: seedsOf(name) }, (_, seed) => ({ name, seed })),
  );
  for (const { name, seed } of all.sort((a, b) => a.seed - b.seed)) {
    try {
      check(name, seed);
    } catch (error) {
      if (error instanceof AssertionError) return `${name}, seed ${seed}`;
      throw new Error(`${name}, seed ${seed}: ${error}`);
    }
  }
  return undefined;
}

const unbroken = firstFailure(await load());
if (unbroken) throw new Error(`The generated runs fail with no rule broken: ${unbroken}`);

const chosen = Object.entries(BREAKS).filter(([rule]) => rule.toLowerCase().includes(process.argv[2] ?? ''));
let [count, caught] = [0, 0];
for (const [rule, changes] of chosen) {
  console.log(rule);
  for (const change of changes) {
    const failure = firstFailure(await load(change));
    console.log(`  ${failure ? 'caught' : 'MISSED'}  ${change[0]}${failure ? ` (${failure})` : ''}`);
    count++;
    if (failure) caught++;
  }
}
console.log(`${caught} of ${count} breaks were caught.`);
process.exitCode = count > 0 && caught === count ? 0 : 1;
