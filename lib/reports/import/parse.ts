// Reads a timeline file in flat memory: each run is checked, handed over and let go as soon as it is whole.
import { LIMITS } from '../../model/limits';
import { timelineOf, type Run, type SessionSummary } from '../../model/timeline';
import type { Task } from '../task';
import { faultOf, ImportFault, WrongFile, wrongValue } from './fault';
import { CHUNK_BYTES, parseInChunks, type Partly } from './json';
import { otherKindOf } from './kind';
import { checkRun, checkSession, isObject, list, Mismatch } from './schema';

/** Some runs of the file's session number `index`. */
export interface Part {
  index: number;
  runs: Run[];
  /** With the session's last part. Its own fields may come after its runs. */
  session?: SessionSummary;
}

/** Hands over the file's sessions, in order and in parts. It throws an `ImportFault` at the first thing that is wrong. */
export async function parseTimeline(
  file: Blob,
  onParts: (parts: Part[]) => unknown,
  { signal, onProgress }: Task = {},
  chunkBytes?: number,
): Promise<void> {
  if (file.size > LIMITS.importBytes) {
    throw new ImportFault('import_tooLarge', Math.ceil(file.size / 1e9), LIMITS.importBytes / 1e9);
  }
  const otherKind = await otherKindOf(file);
  if (otherKind) throw otherKind;
  const take = partTaker();
  let takenAt = 0;
  let fault: ImportFault | undefined;

  async function onChunk(partly: Partly): Promise<void> {
    signal?.throwIfAborted();
    const { value, bytes, isWhole } = partly;
    const isKnown = checkHeading(partly);
    const parts: Part[] = [];
    if (isObject(value)) fault = take(value.sessions, isWhole, parts) ?? fault;
    // A later version may have other fields. That is the fault to name, even where `version` comes last.
    if (fault && isKnown) throw fault;

    if (parts.length > 0) takenAt = bytes;
    if (bytes - takenAt > LIMITS.importRunBytes)
      throw new ImportFault('import_runTooLarge', LIMITS.importRunBytes / 1e9);
    if (!fault) await onParts(parts);
    onProgress?.(bytes / file.size);
  }
  await parseInChunks(file, onChunk, chunkBytes);
}

/** True once the file has said that it is in a format that we read. */
function checkHeading({ value, bytes, isWhole }: Partly): boolean {
  const { format, version } = timelineOf([]);
  const found = isObject(value) ? value : {};
  // A large file of another kind is refused at its start.
  const isFormatDue = isWhole || 'format' in found || (bytes >= CHUNK_BYTES && !('sessions' in found));
  if (isFormatDue && found.format !== format) throw new WrongFile('import_notTimeline');
  if (!isFormatDue || !(isWhole || 'version' in found)) return false;
  if (typeof found.version === 'number' && found.version > version)
    throw new ImportFault('import_newer', found.version);
  if (found.version !== version) throw wrongValue('version', found.version, String(version));
  return true;
}

/** Gives a function that moves what has become whole from the parser's value into `parts`, and returns the first fault. */
function partTaker(): (sessions: unknown, isWhole: boolean, parts: Part[]) => ImportFault | undefined {
  let [index, runIndex] = [0, 0];
  let fault: ImportFault | undefined;

  function checked<T>(check: (value: unknown) => T, value: unknown, place: string): T | undefined {
    try {
      return fault ? undefined : check(value);
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      fault = faultOf(error, place);
      return undefined;
    }
  }

  return (found, isWhole, parts) => {
    if (isWhole) checked(list, found, 'sessions');
    const sessions: unknown[] = Array.isArray(found) ? found : [];
    while (index < sessions.length) {
      const [value, place] = [sessions[index], `sessions[${index}]`];
      const isSessionWhole = isWhole || index < sessions.length - 1;
      const session = isSessionWhole ? checked(checkSession, value, place) : undefined;
      const values: unknown[] = isObject(value) && Array.isArray(value.runs) ? value.runs : [];
      const runs: Run[] = [];
      for (; runIndex < values.length - (isSessionWhole ? 0 : 1); values[runIndex++] = null) {
        runs.push(checked(checkRun, values[runIndex], `${place}.runs[${runIndex}]`)!);
      }
      if (isSessionWhole || runs.length > 0) parts.push({ index, runs, session });
      if (!isSessionWhole) break;
      sessions[index++] = null;
      runIndex = 0;
    }
    return fault;
  };
}
