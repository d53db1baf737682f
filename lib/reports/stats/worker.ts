// Reading and sorting a large history takes seconds, so it happens off the page's thread.
import { factsOf } from './facts';
import { figuresOf, type Figures, type Filter } from './figures';
import { startOf } from './periods';
import { cachedReader } from './read';
import { activityOf, summarise, type Summary } from './recent';

const readFacts = cachedReader(factsOf);
const readActivity = cachedReader(activityOf);

const QUESTIONS = {
  figures: async (filter: Filter): Promise<Figures> => figuresOf((await readFacts(filter)).flat(), filter),

  async recent({ now, going }: { now: number; going: string[] }): Promise<Record<'today' | 'week', Summary>> {
    const from = startOf('week', now);
    const activities = await readActivity({ from, now, going });
    return { today: summarise(activities, 'day', now), week: summarise(activities, 'week', now) };
  },
};
export type Questions = typeof QUESTIONS;

let turn = Promise.resolve();
addEventListener('message', ({ data, ports: [reply] }: MessageEvent<{ name: keyof Questions; question: never }>) => {
  turn = turn
    .then(async () => reply!.postMessage({ answer: await QUESTIONS[data.name](data.question) }))
    .catch((error: unknown) => reply!.postMessage({ error }));
});
