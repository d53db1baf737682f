// Reading and sorting a large history takes seconds, so it happens off the page's thread.
import { figuresOf, type Filter } from './figures';
import { factReader } from './read';

const readFacts = factReader();
let turn = Promise.resolve();

addEventListener('message', ({ data: filter, ports: [reply] }: MessageEvent<Filter>) => {
  turn = turn
    .then(async () => reply!.postMessage({ figures: figuresOf(await readFacts(filter), filter) }))
    .catch((error: unknown) => reply!.postMessage({ error }));
});
