import type { Run, SessionSummary } from '../../model/timeline';
import { sessionKey, type SessionRecord } from '../../storage/history/database';
import { eachRun, listSessions, readSubagents } from '../../storage/history/read';
import { readPresences } from '../../storage/presences';
import { runsAt } from '../in-progress';
import type { Task } from '../task';
import { FORMATS, type FormatName } from './formats';
import type { Pieces } from './source';

const CHUNK_CHARACTERS = 500_000;

/** A session with its subagents, or else all of history, as a file. */
export async function exportFile(format: FormatName, session?: SessionRecord, task: Task = {}): Promise<File> {
  const sessions = session ? [session, ...(await readSubagents(session))] : await listSessions();
  const current = runsAt(await readPresences(), Date.now());
  const startedAt = sessions.reduce((first, each) => Math.min(first, each.startedAt), Infinity);
  const total = sessions.reduce((sum, { runs }) => sum + runs, 0);
  let done = 0;

  async function* runsOf(summary: SessionSummary): AsyncGenerator<Run> {
    for await (const run of eachRun(sessionKey(summary))) {
      task.onProgress?.(Math.min(1, ++done / total));
      yield current(summary, run);
    }
  }
  const { extension, type, write } = FORMATS[format];
  const blob = await blobOf(await write({ sessions, startedAt, runsOf }), task.signal);
  return new File([blob], `${fileStem(session)}.${extension}`, { type });
}

/** Browsers keep a large blob that comes from a stream on disk, and not in memory. */
async function blobOf(pieces: Pieces, signal?: AbortSignal): Promise<Blob> {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const writer = writable.getWriter();
  async function fill(): Promise<void> {
    let text = '';
    for await (const piece of pieces) {
      signal?.throwIfAborted();
      text += piece;
      if (text.length < CHUNK_CHARACTERS) continue;
      await writer.write(new TextEncoder().encode(text));
      text = '';
    }
    await writer.write(new TextEncoder().encode(text));
  }
  const [blob] = await Promise.all([new Response(readable).blob(), fill().finally(() => writer.close())]);
  return blob;
}

/** "waitlight-fix-the-checkout-2026-12-26-1405". */
function fileStem(session?: SessionRecord): string {
  const subject = session ? (session.name ?? session.protocol) : 'history';
  const words = (subject.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-');
  // Swedish writes local time in ISO order.
  const time = new Date(session?.startedAt ?? Date.now()).toLocaleString('sv').replace(/ (\d+):(\d+).*/, '-$1$2');
  return ['waitlight', [...words].slice(0, 40).join(''), time].join('-').replace(/-+/g, '-');
}
