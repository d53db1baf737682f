import { globSync, readFileSync } from 'node:fs';
import { packages } from '../package-lock.json' with { type: 'json' };
import { dependencies } from '../package.json' with { type: 'json' };

const LOCKED = packages as Record<string, { version: string; license?: string; dependencies?: object }>;

/** Our licence, and that of each library that the packages bundle. */
export function licences(): string {
  // The build tool's storage helper ends up in the packages too.
  const names = new Set([...Object.keys(dependencies), '@wxt-dev/storage']);
  const libraries: string[] = [];
  for (const name of names) {
    const { version, license, dependencies: needed = {} } = LOCKED[`node_modules/${name}`]!;
    for (const each of Object.keys(needed)) if (!each.startsWith('@types/')) names.add(each);
    const [file] = globSync(`node_modules/${name}/LICENSE*`);
    libraries.push(`${name} ${version}\n\n${file ? readFileSync(file, 'utf8') : `Licence: ${license}\n`}`);
  }
  return [`Waitlight\n\n${readFileSync('LICENSE', 'utf8')}`, ...libraries].join(`\n${'-'.repeat(80)}\n\n`);
}
