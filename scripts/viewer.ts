import { createHash } from 'node:crypto';
import path from 'node:path';
import { build } from 'esbuild';
import type { Plugin } from 'vite';
import { precomputed } from './precompute';

const ID = 'virtual:viewer';
const FOLDER = path.resolve(import.meta.dirname, '../components/viewer');

/** Gives the HTML export its script and style as text. The extension's pages may fetch nothing, not even their own files. */
export function viewer(): Plugin {
  return {
    name: 'viewer',
    resolveId: (id) => (id === ID ? `\0${ID}` : undefined),
    async load(id) {
      if (id !== `\0${ID}`) return undefined;
      const { outputFiles } = await build({
        entryPoints: [`${FOLDER}/main.tsx`],
        alias: { 'webextension-polyfill': `${FOLDER}/browser.ts` },
        loader: { '.png': 'dataurl' },
        plugins: [
          {
            name: 'precompute',
            setup: ({ onLoad }) => onLoad({ filter: /protocols/ }, (file) => ({ contents: precomputed(file.path) })),
          },
        ],
        bundle: true,
        minify: true,
        charset: 'utf8',
        write: false,
        outdir: 'viewer',
      });
      const [script, style] = ['.js', '.css'].map((end) => outputFiles.find((file) => file.path.endsWith(end))!.text);
      const scriptHash = createHash('sha256').update(script!).digest('base64');
      return `export const { script, scriptHash, style } = ${JSON.stringify({ script, scriptHash, style })};`;
    },
  };
}
