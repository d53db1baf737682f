// Users pick the wrong export. Its first bytes say which, and that helps more than the line at which it stops being JSON.
import { WrongFile } from './fault';

const HEAD_BYTES = 200;

/** A web page or an archive may hold a timeline, and the fault says how to get it out. */
export async function otherKindOf(file: Blob): Promise<WrongFile | undefined> {
  const head = await file
    .slice(0, HEAD_BYTES)
    .text()
    .catch(() => '');
  if (/^\s*<(!doctype html|html|!-- saved from)/i.test(head)) return new WrongFile('import_page');
  if (head.startsWith('PK\x03\x04') || head.startsWith('\x1f')) return new WrongFile('import_archive');
  return undefined;
}
