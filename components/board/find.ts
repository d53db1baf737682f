// Finds the sessions that have a run which matches a search. No span is read.
import { familiesOf } from '../../lib/model/family';
import type { RunOutcome } from '../../lib/model/timeline';
import { database, under, type SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { sourceName, type Nameable } from '../../lib/text/session';
import { momentText } from '../../lib/text/time';
import { searcher } from './search';

interface Searched {
  startedAt: number;
  updatedAt: number;
  outcome: RunOutcome;
  model?: string;
}

/** The latest run that matched, and how many of the session's own runs matched or had a subagent that did. */
export interface Match extends Pick<Searched, 'startedAt' | 'outcome' | 'model'> {
  isSubagent: boolean;
  runs: number;
}

export type Found = SessionRecord & { match?: Match };
type NameOf = (session: Nameable) => string;

const FAMILIES_AT_ONCE = 100;

/** Each key that is typed searches again, so a session's runs are kept until its record changes. */
const kept = new Map<string, { stamp: string; runs: Promise<Searched[]> }>();

/** The most recently active first. All of `query` must hold of one run: `gpt-5 failed` is a run of gpt-5 that failed. */
export async function findSessions(query: string, limit: number, nameOf: NameOf): Promise<Found[]> {
  const matches = searcher(query);
  async function matchOf(family: SessionRecord[]): Promise<Found[]> {
    const [root, runs] = [family[0]!, await Promise.all(family.map(runsOf))];
    const [own, facts] = [runs[0]!, factsOf(root, nameOf)];
    const byRun = new Map<number, Searched>();
    // A run's own match comes last, to stand for it in place of its subagents'.
    for (const [index, member] of [...family.entries()].reverse()) {
      for (const run of runs[index]!) {
        if (!matches(run, [facts, member.name, run.model, t(`outcome_${run.outcome}`)].join(' '))) continue;
        const host = index === 0 ? run : (own.findLast(({ startedAt }) => startedAt <= run.startedAt) ?? own[0]);
        if (host) byRun.set(host.startedAt, run);
      }
    }
    const latest = own.findLast(({ startedAt }) => byRun.has(startedAt));
    if (!latest) return [];
    const run = byRun.get(latest.startedAt)!;
    const { outcome, model } = run;
    return [
      { ...root, match: { startedAt: latest.startedAt, outcome, model, isSubagent: run !== latest, runs: byRun.size } },
    ];
  }

  const families = familiesOf(await (await database()).getAll('sessions'));
  families.sort(([a], [b]) => b!.updatedAt - a!.updatedAt);
  const found: Found[] = [];
  while (families.length > 0 && found.length < limit)
    found.push(...(await Promise.all(families.splice(0, FAMILIES_AT_ONCE).map(matchOf))).flat());
  return found.slice(0, limit);
}

/** What holds of all of a session's runs. Its usual name has a model and a date, which hold of only some. */
function factsOf(session: SessionRecord, nameOf: NameOf): string {
  const { key, title, protocol, startedAt } = session;
  const name = nameOf({ ...session, model: undefined, startedAt: undefined });
  return [key, name, title, sourceName(protocol), momentText(startedAt, startedAt)].join(' ');
}

function runsOf(session: SessionRecord): Promise<Searched[]> {
  const { key } = session;
  const stamp = JSON.stringify(session);
  if (kept.get(key)?.stamp !== stamp) {
    const runs = readSearched(key);
    kept.set(key, { stamp, runs });
    runs.catch(() => kept.delete(key));
  }
  return kept.get(key)!.runs;
}

async function readSearched(key: string): Promise<Searched[]> {
  let model: string | undefined;
  return (await (await database()).getAll('runs', under(key))).map(({ startedAt, durationMs, outcome, ...run }) => {
    // A run can fail before its model is named. As in the list, the one before it then stands.
    model = run.model ?? model;
    return { startedAt, updatedAt: startedAt + durationMs, outcome, model };
  });
}
