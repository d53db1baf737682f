import type { SessionRecord } from '../../storage/history/database';
import { listSessions, readSubagents, readWhole } from '../../storage/history/read';
import { readPresences } from '../../storage/presences';
import { runsAt } from '../in-progress';
import { FORMATS, type FormatName } from './formats';

/** A session with its subagents, or else all of history, as a file. */
export async function exportFile(format: FormatName, session?: SessionRecord): Promise<File> {
  const records = session ? [session, ...(await readSubagents(session))] : await listSessions();
  const current = runsAt(await readPresences(), Date.now());
  const sessions = (await Promise.all(records.map(readWhole)))
    .filter(({ runs }) => runs.length > 0)
    .map((each) => ({ ...each, runs: each.runs.map((run) => current(each, run)) }));
  const { extension, type, write } = FORMATS[format];
  return new File([await write(sessions)], `${fileStem(session)}.${extension}`, { type });
}

/** "waitlight-fix-the-checkout-2026-12-26-1405". */
function fileStem(session?: SessionRecord): string {
  const subject = session ? (session.name ?? session.protocol) : 'history';
  const words = (subject.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-');
  // Swedish writes local time in ISO order.
  const time = new Date(session?.startedAt ?? Date.now()).toLocaleString('sv').replace(/ (\d+):(\d+).*/, '-$1$2');
  return ['waitlight', [...words].slice(0, 40).join(''), time].join('-').replace(/-+/g, '-');
}
