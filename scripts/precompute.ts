import { uneval } from 'devalue';
import type { Plugin } from 'vite';
import * as descriptors from '../lib/page/protocols/descriptors';
import * as patterns from '../lib/page/protocols/patterns';

const MODULES: Record<string, object> = { descriptors, patterns };

/** The source that stands in for a module of data about the protocols: its values, with no decoder to derive them from. */
export function precomputed(file: string): string | undefined {
  const values = MODULES[/lib[\\/]page[\\/]protocols[\\/](\w+)\.ts$/.exec(file)?.[1] ?? ''];
  return (
    values &&
    Object.entries(values)
      .map(([name, value]) => `export const ${name} = ${uneval(value)};`)
      .join('\n')
  );
}

export const precompute = (): Plugin => ({ name: 'precompute', enforce: 'pre', load: precomputed });
