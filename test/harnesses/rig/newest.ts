import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Packages } from './install.ts';

export interface Release {
  version: string;
  packages: Packages;
}

/** Looks up the version of a package's newest release. */
export type LookUp = (registry: 'npm' | 'conda-forge', name: string) => Promise<string>;

const askRegistry: LookUp = async (registry, name) => {
  const run = promisify(execFile);
  if (registry === 'npm') return (await run('npm', ['view', name, 'version'])).stdout.trim();
  const search = ['search', '--json', '--override-channels', '--channel', 'conda-forge', name];
  const { pkgs } = JSON.parse((await run('micromamba', search, { maxBuffer: 64 << 20 })).stdout).result;
  const versions: string[] = pkgs.map(({ version }: Release) => version);
  return versions.toSorted(new Intl.Collator('en', { numeric: true }).compare).at(-1)!;
};

/**
 * Moves a pinned harness to its newest release. Its own package is the first that is pinned to its version. The pins of
 * its other npm packages were chosen for the old release, so they go too.
 */
export async function newestRelease({ version, packages }: Release, lookUp = askRegistry): Promise<Release> {
  const { npm, condaForge, condaForgeFiles } = packages;
  const nameIn = (specs: string[] = []) =>
    specs
      .find((spec) => spec.includes(version))
      ?.replace(new RegExp(`^noarch/|[@=-]${RegExp.escape(version)}.*`, 'g'), '');
  const [npmName, condaName] = [nameIn(npm), nameIn(condaForge) ?? nameIn(condaForgeFiles)];
  if (!npmName && !condaName) throw new Error(`No package is pinned to ${version}, so the newest cannot be looked up`);

  const newest = await (npmName ? lookUp('npm', npmName) : lookUp('conda-forge', condaName!));
  if (newest === version) return { version, packages };
  const moved = (spec: string) => spec.replace(version, newest);
  return {
    version: newest,
    packages: {
      ...packages,
      npm: npm?.map((spec) => (spec.endsWith(`@${version}`) ? moved(spec) : spec.replace(/(?<=.)@.*/, '@latest'))),
      condaForge: condaForge?.map(moved),
      condaForgeFiles: condaForgeFiles?.map(moved),
    },
  };
}
