// A page that joins a run counts from then on, so the names that it gives may be those of things that it never heard.
import { nameOf, useOf } from '../fold/keys';
import type { Stamped } from '../signal';
import type { Journal } from './journal';

/** Two pages hear one frame no further apart than this, unless one of them is `late`. */
const LAG_MS = 250;

/** A signal with the call's name, or the key, that it has in the whole run. */
export function recounted(signal: Stamped, journal: Journal): Stamped {
  const { type, key = '', source, snapshot } = signal;
  const join = journal.joins.get(source);
  const isBefore = (a: Stamped | undefined, b: Stamped): boolean =>
    !!a && journal.timeOf(a) < journal.timeOf(b) - LAG_MS;
  if (!join || signal.replayed || isBefore(signal, join)) return signal;
  const wasMissed = (known?: Stamped): boolean => known?.source !== source && isBefore(known, join);
  if (key.includes(' after ') && wasMissed(journal.find(key))) return { ...signal, key: `${key} ${source}` };
  if (!('call' in signal) || !signal.call) return signal;

  const [id, counted] = useOf(signal.call);
  const resultOf = (use: number): Stamped | undefined => journal.find(`result ${nameOf(id, use)}`);
  if (!wasMissed(resultOf(1))) return signal;
  const begins = (type === 'call' || type === 'tool') && !snapshot;
  let use = counted;
  while (isBefore(resultOf(use), signal) && (begins || journal.calls.has(nameOf(id, use + 1)))) use++;
  const call = nameOf(id, use);
  const isKeyedByCall = type !== 'ask' && type !== 'answer';
  return { ...signal, call, key: isKeyedByCall ? key.replace(` ${signal.call}`, () => ` ${call}`) : key };
}
