import { visit } from 'jsonc-parser';
import * as v from 'valibot';
import { sessionKey } from '../../storage/history/database';
import { t, type MessageKey } from '../../text/i18n';
import { LIMITS } from '../../model/limits';
import { timelineOf, type Session } from '../../model/timeline';
import { TIMELINE, type Expectation } from './schema';

/** What is wrong with a file, and where, in the user's language. */
export class ImportFault extends Error {
  constructor(key: MessageKey, ...values: (string | number)[]) {
    super(t(key, ...values));
  }
}

/** The sessions of a timeline file, with every field checked. */
export async function parseTimeline(file: Blob): Promise<Session[]> {
  if (file.size > LIMITS.importBytes) {
    throw new ImportFault('import_tooLarge', Math.ceil(file.size / 1e6), LIMITS.importBytes / 1e6);
  }
  const value = parseJson(await textOf(file));
  const { format, version } = timelineOf([]);
  const found = Object(value) as Record<string, unknown>;
  if (found.format !== format) throw new ImportFault('import_notTimeline');
  if (typeof found.version === 'number' && found.version > version)
    throw new ImportFault('import_newer', found.version);
  if (found.version !== version) throw wrongValue('version', found.version, String(version));

  const { success, output, issues } = v.safeParse(TIMELINE, value, { abortEarly: true });
  if (!success) throw faultOf(issues[0]);
  refuseTwins('sessions', output.sessions.map(sessionKey), 'import_twinSession');
  for (const [index, { runs }] of output.sessions.entries()) {
    const starts = runs.map(({ startedAt }) => startedAt);
    refuseTwins(`sessions[${index}].runs`, starts, 'import_twinRun');
  }
  return output.sessions;
}

async function textOf(file: Blob): Promise<string> {
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(new ImportFault('import_unreadable')));
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new ImportFault('import_notUtf8');
  }
}

function parseJson(text: string): unknown {
  if (!text.trim()) throw new ImportFault('import_empty');
  try {
    return JSON.parse(text);
  } catch {
    throw syntaxFault(text);
  }
}

/** Browsers do not always say where JSON goes wrong, and each says it differently. */
function syntaxFault(text: string): ImportFault {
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

function faultOf({ path, input, message, expected }: v.BaseIssue<unknown>): ImportFault {
  const place = path!.map(({ key }) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
  const expectation = message as Expectation;
  const detail = { id: LIMITS.id, name: LIMITS.name, choice: expected?.slice(1, -1).replaceAll(' |', ',') };
  const wanted = t(`import_expected_${expectation}`, detail[expectation as keyof typeof detail] ?? '');
  return wrongValue(place.slice(1), input, wanted);
}

function wrongValue(place: string, value: unknown, wanted: string): ImportFault {
  if (value === undefined) return new ImportFault('import_missing', place);
  const shown =
    value && typeof value === 'object'
      ? Array.isArray(value)
        ? '[…]'
        : '{…}'
      : typeof value === 'string'
        ? JSON.stringify(value)
        : String(value);
  return new ImportFault('import_wrong', place, shown.length > 40 ? `${shown.slice(0, 40)}…` : shown, wanted);
}

/** History would keep only one of two things with the same identity. */
function refuseTwins(list: string, identities: unknown[], fault: MessageKey): void {
  const firsts = new Map<unknown, number>();
  for (const [index, identity] of identities.entries()) {
    if (firsts.has(identity)) throw new ImportFault(fault, `${list}[${index}]`, `${list}[${firsts.get(identity)}]`);
    firsts.set(identity, index);
  }
}
