import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

/** What a harness is made of, with every version pinned. */
export interface Packages {
  npm?: string[];
  /** Versions to take in place of those that the packages ask for. */
  npmOverrides?: Record<string, string>;
  /** Install scripts are skipped unless a package cannot do without them. */
  npmScripts?: boolean;
  /** Native add-ons to compile here, in place of the download that their install scripts would make. */
  npmBuilds?: string[];
  condaForge?: string[];
  /** Files of conda-forge, such as `noarch/name-1.0-0.conda`, to add without solving for their dependencies. */
  condaForgeFiles?: string[];
}

const CACHE = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'waitlight/harnesses');

const run = (cwd: string, command: string, args: string[]) =>
  promisify(execFile)(command, args, { cwd, maxBuffer: 64 << 20 });

/** The folders that hold an installed harness's commands. */
export const commandFolders = (folder: string) => [
  path.join(folder, 'node_modules/.bin'),
  path.join(folder, 'conda/bin'),
];

/** Installs a harness outside the checkout, unless it is already there, and returns its folder. */
export async function install(name: string, version: string, packages: Packages): Promise<string> {
  const folder = path.join(CACHE, `${name}-${version}`);
  // Written last, so an interrupted install or a changed list starts over.
  const receipt = path.join(folder, 'installed.json');
  const wanted = JSON.stringify(packages);
  if (existsSync(receipt) && (await readFile(receipt, 'utf8')) === wanted) return folder;

  console.error(`Installing ${name} ${version} in ${folder}`);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  if (packages.npm) {
    await writeFile(
      path.join(folder, 'package.json'),
      JSON.stringify({ private: true, overrides: packages.npmOverrides }),
    );
    const flags = ['--legacy-peer-deps', '--save-exact', '--no-audit', '--no-fund'];
    await run(folder, 'npm', ['install', ...flags, `--ignore-scripts=${!packages.npmScripts}`, ...packages.npm]);
  }
  if (packages.npmBuilds) {
    // Without optimisation, SQLite compiles several times faster.
    const settings = ['npm_config_build_from_source=true', 'CFLAGS=-O0', 'CXXFLAGS=-O0'];
    await run(folder, 'env', [...settings, 'npm', 'rebuild', ...packages.npmBuilds]);
  }
  if (packages.condaForge) {
    const flags = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
    await run(folder, 'micromamba', [
      'create',
      ...flags,
      '--prefix',
      path.join(folder, 'conda'),
      ...packages.condaForge,
    ]);
  }
  if (packages.condaForgeFiles) {
    const files = packages.condaForgeFiles.map((file) => `https://conda.anaconda.org/conda-forge/${file}`);
    await run(folder, 'micromamba', ['install', '--yes', '--quiet', '--prefix', path.join(folder, 'conda'), ...files]);
  }
  await writeFile(receipt, wanted);
  return folder;
}
