import { uneval } from 'devalue';
import type { Plugin } from 'vite';
import * as descriptors from '../lib/page/protocols/descriptors';
import * as patterns from '../lib/page/protocols/patterns';

const MODULES: Record<string, object> = { descriptors, patterns };

/** In a string, a slash needs no escape, and its escape would need another. */
const shortPattern: Parameters<typeof uneval>[1] = (value, js) => {
  if (!(value instanceof RegExp) || value.flags) return undefined;
  return js`new RegExp(${value.source.replace(/\\./g, (escape) => (escape === '\\/' ? '/' : escape))})`;
};

/** The source that stands in for a module of data about the protocols: its values, with no decoder to derive them from. */
export function precomputed(file: string): string | undefined {
  const values = MODULES[/lib[\\/]page[\\/]protocols[\\/](\w+)\.ts$/.exec(file)?.[1] ?? ''];
  return (
    values &&
    Object.entries(values)
      .map(([name, value]) => `export const ${name} = ${uneval(value, shortPattern)};`)
      .join('\n')
  );
}

export const precompute = (): Plugin => ({ name: 'precompute', enforce: 'pre', load: precomputed });
