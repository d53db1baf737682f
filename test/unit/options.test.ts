import { expect, test } from 'vitest';
import { parseOrigin, parseWhole } from '../../components/options/parse.ts';

test.each([
  ['Chat.Example.com', 'https://chat.example.com'],
  [' https://example.com/c/1?token=secret#x ', 'https://example.com'],
  ['HTTP://user:secret@example.com:8080', 'http://example.com:8080'],
  ['example.com:80', 'https://example.com:80'],
  ['localhost:3000', 'http://localhost:3000'],
  ['192.168.1.5：3000', 'http://192.168.1.5:3000'],
  ['3000', 'http://localhost:3000'],
  [' :８０８０/chat ', 'http://localhost:8080'],
  ['163.com', 'https://163.com'],
  ['10。0。0。7', 'http://10.0.0.7'],
  ['[::1]:8080', 'http://[::1]:8080'],
  ['例子。中国', 'https://xn--fsqu00a.xn--fiqs8s'],
])('the site %j is %s', (text, origin) => expect(parseOrigin(text)).toBe(origin));

test.each([
  '',
  ' ',
  'two words',
  '*',
  '*.example.com',
  'https://*/*',
  'file:///a',
  'about:blank',
  'a..b',
  'a:99999',
  '99999',
  '0',
  '192.168.1',
  'http://3000',
  '0x7f.1',
])('%j is no site', (text) => expect(parseOrigin(text)).toBeUndefined());

test('a number is whole and in range, or nothing', () => {
  const parse = (text: string) => parseWhole(text, { least: 0, most: 100 });
  expect([' 30 ', '３０', '0', '007', '100'].map(parse)).toEqual([30, 30, 0, 7, 100]);
  const bad = ['', ' ', '101', '-1', '1.5', '1,000', '1e1', '0x10', '3 days', 'Infinity'];
  expect(bad.filter((text) => parse(text) !== undefined)).toEqual([]);
});
