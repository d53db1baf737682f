import { globSync, readFileSync } from 'node:fs';
import { dependencies } from '../package.json' with { type: 'json' };

/** Our licence, and that of each library that the packages bundle. */
export function licences(): string {
  const libraries = Object.entries(dependencies).map(([name, version]) => {
    const [file] = globSync(`node_modules/${name}/LICENSE*`);
    return `${name} ${version}\n\n${readFileSync(file!, 'utf8')}`;
  });
  return [`Waitlight\n\n${readFileSync('LICENSE', 'utf8')}`, ...libraries].join(`\n${'-'.repeat(80)}\n\n`);
}
