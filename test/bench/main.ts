// `npm run bench -- NAME…` prints the table of docs/performance.md, or the parts whose names hold a NAME.
// Progress goes to stderr.
import os from 'node:os';
import { format } from 'prettier';
import { tableOf, type Line } from './rig/table.ts';
import { withSides, type Row } from './rig/sides.ts';
import { board } from './rows/board.ts';
import { HARNESS_ROWS } from './rows/harness.ts';
import { paint } from './rows/paint.ts';
import { popup } from './rows/popup.ts';
import { background, signals } from './rows/signals.ts';
import { size } from './rows/size.ts';
import { stream } from './rows/stream.ts';
import { traffic } from './rows/traffic.ts';
import { backup, importing } from './rows/transfer.ts';
import { waiting } from './rows/waiting.ts';

const ROWS: Record<string, Row> = {
  ...HARNESS_ROWS,
  stream,
  traffic,
  waiting,
  paint,
  size,
  popup,
  board,
  signals,
  background,
  importing,
  backup,
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : [''];
const names = Object.keys(ROWS).filter((name) => wanted.some((part) => name.includes(part)));
const unknown = wanted.find((part) => !names.some((name) => name.includes(part)));
if (unknown) {
  console.error(`There is no benchmark named "${unknown}". Choose from: ${Object.keys(ROWS).join(', ')}.`);
  process.exit(2);
}

const lines: Line[] = [];
const browsers = new Set<string>();
for (const name of names) {
  const startedAt = Date.now();
  try {
    await withSides(async (sides) => {
      browsers.add((await sides.plain.browser.version()).replace('/', ' '));
      lines.push(...(await ROWS[name]!(sides)));
    }, ROWS[name]!.browser);
    console.error(`${name}: ${Math.round((Date.now() - startedAt) / 1000)} s`);
  } catch (error) {
    console.error(`${name} could not be measured:`, error);
    process.exitCode = 1;
  }
}

const machine = `${os.cpus().length} cores of ${os.cpus()[0]?.model.trim()}, ${Math.round(os.totalmem() / 2 ** 30)} GB`;
const report = `${tableOf(lines)}\n\nMeasured in headless ${[...browsers].join(' and ')} on ${os.type()}, with ${machine}.`;
console.log(await format(report, { parser: 'markdown' }));
