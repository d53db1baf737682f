// Runs before the other commands, so that each works on a fresh clone. It is plain JavaScript: nothing is installed yet.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const isInstalled = Object.entries({ ...dependencies, ...devDependencies }).every(([name, wanted]) => {
  const file = `node_modules/${name}/package.json`;
  return existsSync(file) && wanted.endsWith(JSON.parse(readFileSync(file, 'utf8')).version);
});

// To stderr, since `replay` prints JSON on stdout.
if (!isInstalled) execSync('npm ci --include=dev --no-audit --no-fund --loglevel=error', { stdio: ['ignore', 2, 2] });
