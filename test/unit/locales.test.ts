import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LOCALES, type Catalogue } from '../../assets/locales/catalogue.ts';
import { CATALOGUES } from '../../assets/locales/index.ts';

const messages = CATALOGUES.flatMap((catalogue: Catalogue) => Object.entries(catalogue));
const keysWhere = (isWrong: (texts: string[], key: string) => boolean) =>
  messages
    .filter(([key, texts]) =>
      isWrong(
        LOCALES.map((locale) => texts[locale]),
        key,
      ),
    )
    .map(([key]) => key);

test('every message has each language', () => {
  expect(keysWhere((texts) => texts.some((text) => !text))).toEqual([]);
});

test('a message has the same placeholders in each language', () => {
  const placeholders = (text: string) => [...new Set(text.match(/\$\d/g))].sort().join();
  expect(keysWhere((texts) => new Set(texts.map(placeholders)).size > 1)).toEqual([]);
});

test('no message has what browsers read as a named placeholder, such as "$1s$2"', () => {
  expect(keysWhere((texts) => texts.some((text) => /\$\w+\$/.test(text)))).toEqual([]);
});

test('no two keys are the same to a browser, which ignores their case', () => {
  const keys = messages.map(([key]) => key.toLowerCase());
  expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([]);
});

test('every message is used', () => {
  const files = globSync(['{components,entrypoints,lib}/**/*.{ts,tsx,html}', 'wxt.config.ts']);
  const source = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  const quoted = new Set([...source.matchAll(/(?:__MSG_|['"](?!__))(\w+?)(?=['"]|__)/g)].map(([, word]) => word));
  const words = new Set(source.match(/\w+/g));
  // A key may be built, as in `status_${state}`. What fills the gap must then be a word of the source.
  const built = [...source.matchAll(/`(\w+)\$\{[^`]*?\}(\w*)`/g)].map(([, start, end]) =>
    RegExp(`^${start}(.+)${end}$`),
  );
  const isBuilt = (key: string) => built.some((pattern) => words.has(pattern.exec(key)?.[1] ?? ''));
  expect(keysWhere((_, key) => !quoted.has(key) && !isBuilt(key))).toEqual([]);
});
