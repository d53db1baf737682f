import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { replay } from '../lib/replay/replay';
import { parseTrace } from '../lib/replay/trace';

const [file, ...extra] = process.argv.slice(2);
if (!file || extra.length > 0) {
  console.error('Usage: npm run -s replay -- trace.jsonl');
  process.exit(2);
}

try {
  // npm runs scripts in the project's folder, wherever it was called from.
  const text = await readFile(path.resolve(process.env.INIT_CWD ?? '', file), 'utf8');
  console.log(JSON.stringify(replay(parseTrace(text)), null, 2));
} catch (error) {
  console.error(`${file}: ${(error as Error).message}`);
  process.exitCode = 1;
}
