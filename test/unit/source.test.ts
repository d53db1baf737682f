import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test('no source file sets HTML from a string', () => {
  const files = globSync('{components,entrypoints,lib}/**/*.{ts,tsx}');
  const setsHtml =
    /dangerouslySetInnerHTML|(inner|outer)HTML\s*\+?=[^=]|insertAdjacentHTML|setHTMLUnsafe|document\.write/;
  expect(files.length).toBeGreaterThan(100);
  expect(files.filter((file) => setsHtml.test(readFileSync(file, 'utf8')))).toEqual([]);
});
