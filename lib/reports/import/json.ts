// Parses a JSON file a chunk at a time.
import { parseChunked, type ParseChunkedState } from '@discoveryjs/json-ext';
import { visit } from 'jsonc-parser';
import { timelineOf } from '../../model/timeline';
import { ImportFault, WrongFile } from './fault';

/** The file's value, as far as it has been read. */
export interface Partly {
  /** In each of its lists, every item but the last is whole. Replacing those with `null` frees their memory. */
  value: unknown;
  bytes: number;
  isWhole: boolean;
}

/** Recording waits while a chunk's runs are stored, which takes about a tenth of a second. */
export const CHUNK_BYTES = 1_000_000;
/** Finding a fault's line takes a second parser, and all the text before the fault. */
const LOCATED_BYTES = 20_000_000;

export async function parseInChunks(
  file: Blob,
  onChunk: (partly: Partly) => Promise<void>,
  chunkBytes = CHUNK_BYTES,
): Promise<void> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let state: ParseChunkedState | undefined;
  let whole: Partly | undefined;
  let bytes = 0;

  async function* chunks(): AsyncGenerator<string> {
    while (bytes < file.size) {
      const chunk = await read(file.slice(bytes, bytes + chunkBytes));
      bytes += chunk.byteLength;
      let text: string;
      try {
        text = decoder.decode(chunk, { stream: bytes < file.size });
      } catch {
        throw new WrongFile('import_notUtf8');
      }
      yield text;
      if (bytes < file.size) await onChunk({ value: state?.currentRootValue, bytes, isWhole: false });
    }
  }

  await parseChunked(chunks(), {
    onChunk: (_length, _chunk, _pending, latest) => (state = latest),
    onRootValue: (value) => (whole = { value, bytes: file.size, isWhole: true }),
  }).catch((error: unknown) => {
    if (!(error instanceof SyntaxError)) throw error;
    whole = undefined;
  });
  // The parser makes no complaint about a file that was cut off just after a bracket.
  if (!whole) throw await syntaxFault(file.slice(0, bytes));
  await onChunk(whole);
}

function read(part: Blob): Promise<ArrayBuffer> {
  return part.arrayBuffer().catch(() => Promise.reject(new ImportFault('import_unreadable')));
}

/** Browsers do not always say where JSON goes wrong, and each says it differently. */
async function syntaxFault(upToFault: Blob): Promise<ImportFault> {
  if (upToFault.size > LOCATED_BYTES) return new ImportFault('import_notJsonNear', Math.round(upToFault.size / 1e6));
  const text = await upToFault.text();
  if (!text.trim()) return new WrongFile('import_empty');
  if (!text.includes(timelineOf([]).format)) return new WrongFile('import_notTimeline');
  const onError = (_code: unknown, _offset: number, _length: number, line: number, column: number): never => {
    throw new ImportFault('import_notJsonAt', line + 1, column + 1);
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch (error) {
    if (error instanceof ImportFault) return error;
  }
  // It is nested too deeply to follow.
  return new ImportFault('import_notJson');
}
