import { timelineOf } from '../../model/timeline';
import { commas, type Pieces, type Source } from './source';

/** The JSON of an object whose last field is an empty list, up to where that list's items go. */
const opening = (value: object): string => JSON.stringify(value).slice(0, -']}'.length);

export async function* jsonOf({ sessions, runsOf }: Source): Pieces {
  const comma = commas();
  yield opening(timelineOf([]));
  for (const session of sessions) {
    const { id, origin, protocol, parentId, name, title } = session;
    yield comma() + opening({ id, origin, protocol, parentId, name, title, runs: [] });
    const runComma = commas();
    for await (const run of runsOf(session)) yield runComma() + JSON.stringify(run);
    yield ']}';
  }
  yield ']}\n';
}
