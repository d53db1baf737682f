import path from 'node:path';
import { build } from 'esbuild';

/** Bundles TypeScript source, with its imports resolved from `folder` or the project's root, into one script for a page. */
export async function bundle(contents: string, globalName?: string, folder?: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents, loader: 'ts', resolveDir: folder ?? path.resolve(import.meta.dirname, '../..') },
    bundle: true,
    write: false,
    globalName,
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  return outputFiles[0]!.text;
}
