// A file is read twice: once to check all of it, and once to store it.
import { countRuns, subagentsAmong, type RunCount } from '../../model/family';
import { keptId, keptSessionId } from '../../model/names';
import { compact } from '../../model/spans';
import type { RunSummary, Session, SessionSummary } from '../../model/timeline';
import { sessionKey } from '../../storage/history/database';
import { merging, type Merged } from '../../storage/history/merge';
import type { MessageKey } from '../../text/i18n';
import type { Task } from '../task';
import { ImportFault } from './fault';
import { parseTimeline, type Part } from './parse';

/** A file in which nothing is wrong. */
export interface Checked {
  file: Blob;
  sessions: SessionSummary[];
  runs: RunCount;
  oldRuns: RunCount;
}

type RunTest = (run: RunSummary) => boolean;

export async function checkFile(file: Blob, isOld: RunTest, task?: Task): Promise<Checked> {
  const counts = new Map<SessionSummary, { all: number; old: number }>();
  const keys = new Map<string, number>();
  /** Of the session being read. */
  const starts = new Map<number, number>();
  let old = 0;

  function note({ index, runs, session }: Part): void {
    for (const run of runs) {
      refuseTwin(starts, run.startedAt, `sessions[${index}].runs`, starts.size, 'import_twinRun');
      if (isOld(run)) old++;
    }
    if (!session) return;
    refuseTwin(keys, sessionKey(session), 'sessions', index, 'import_twinSession');
    counts.set(session, { all: starts.size, old });
    starts.clear();
    old = 0;
  }
  await parseTimeline(file, (parts) => parts.forEach(note), task);
  const sessions = [...counts.keys()];
  const count = (which: 'all' | 'old'): RunCount => countRuns(sessions, (session) => counts.get(session)![which]);
  return { file, sessions, runs: count('all'), oldRuns: count('old') };
}

/** History would keep only one of two things with the same identity. */
function refuseTwin<T>(seen: Map<T, number>, identity: T, list: string, index: number, fault: MessageKey): void {
  if (seen.has(identity)) throw new ImportFault(fault, `${list}[${index}]`, `${list}[${seen.get(identity)}]`);
  seen.set(identity, index);
}

interface Storing extends Task {
  isLeftOut?: RunTest;
  /** Called once no other import is under way, before anything is written. */
  onBegin?(): void;
}

/** Adds the file's runs to history. If it fails or is cancelled, history is left as it was. */
export function storeFile({ file, sessions }: Checked, { isLeftOut, onBegin, ...task }: Storing = {}): Promise<Merged> {
  /** Of the runs of the session being read. */
  const ids = new Set<string>();
  function sessionOf({ index, runs, session }: Part): Session {
    for (const run of runs) {
      // Runs that one file holds apart stay apart, so an id counts only for the first that has it.
      if (ids.has(run.id!)) delete run.id;
      else if (run.id) ids.add(run.id);
    }
    if (session) ids.clear();
    return withKeptIds({ ...sessions[index]!, runs: runs.filter((run) => !isLeftOut?.(run)) });
  }
  const subagents = subagentsAmong(sessions.map((session) => withKeptIds({ ...session, runs: [] })));
  return merging(
    (merge) => {
      onBegin?.();
      async function store(parts: Part[]): Promise<void> {
        // An older file may hold one session twice, under its id and under its hash. One merge takes a session once.
        const copies = [...Map.groupBy(parts.map(sessionOf), sessionKey).values()];
        await merge(copies.map(([first]) => first!));
        for (const other of copies.flatMap((each) => each.slice(1))) await merge([other]);
      }
      return parseTimeline(file, store, task);
    },
    task.signal,
    new Set(subagents.map(sessionKey)),
  );
}

/** Earlier versions exported ids that history now has the hashes of. */
function withKeptIds(session: Session): Session {
  for (const run of session.runs) {
    run.id &&= keptId(run.id);
    for (const span of run.spans) span.callId &&= keptId(span.callId);
  }
  const [id, parentId] = [session.id, session.parentId].map((each) => each && keptSessionId(session.protocol, each));
  return compact({ ...session, id: id!, parentId: parentId === id ? undefined : parentId });
}
