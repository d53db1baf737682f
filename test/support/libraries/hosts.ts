// Where a library's page runs, and what Waitlight makes of it there.
import type { Page } from 'puppeteer-core';
import type { Session } from '../../../lib/model/timeline.ts';
import { replay } from '../../../lib/replay/replay.ts';
import type { Running } from '../browser.ts';
import { everythingStored, storedSessions } from '../inside.ts';
import { overlayNow, statesOf, watchOverlay, type Shown } from '../overlay.ts';
import { statesIn } from '../traces.ts';
import type { Stage } from './stage.ts';

export interface Host {
  /** Loads the page afresh. */
  open(stage: Stage): Promise<void>;
  /** Calls a function with the page's exports and a value. It can use nothing from outside itself. */
  run<Value, Result>(work: (app: any, value: Value) => Result, value: Value): Promise<Awaited<Result>>;
  state(): Promise<string>;
  /** Each state since the page was opened. */
  states(): string[];
  sessions(): Promise<Session[]>;
  /** All that is kept, as one text to search. */
  stored(): Promise<string>;
  close(): Promise<void>;
  /** In a browser only. */
  page?: Page;
}

/** A tab of a browser that has the extension. */
export function inTab(running: Running): Host {
  let origin: string;
  let shown: Shown[];
  const host: Host = {
    async open(stage) {
      if (!host.page) shown = await watchOverlay((host.page = await running.browser.newPage()));
      await host.page.goto((origin = stage.origin));
      shown.length = 0;
    },
    run: (work, value) => host.page!.evaluate(`(${work})(app, ${JSON.stringify(value)})`) as Promise<any>,
    state: () => overlayNow(host.page!),
    states: () => statesOf(shown),
    sessions: () => storedSessions(running, origin),
    stored: () => everythingStored(running),
    close: async () => host.page?.close(),
  };
  return host;
}

/** Node, with the traffic so far replayed for each question. */
export function inNode(): Host {
  let stage: Stage;
  let app: unknown;
  let visit: AbortController | undefined;
  const states = () => statesIn(stage.recording.trace());
  return {
    async open(opened) {
      visit?.abort();
      const { signal: left } = (visit = new AbortController());
      stage = opened;
      // A page that was left asks nothing more.
      const pageFetch = (url: string, init: RequestInit = {}) =>
        left.aborted ? new Promise(() => {}) : fetch(new URL(url, stage.origin), init);
      app = new Function('location', 'fetch', `${stage.script}; return app`)(new URL(stage.origin), pageFetch);
    },
    run: async (work, value): Promise<any> => work(app, value),
    state: async () => states().at(-1) ?? 'none',
    states,
    sessions: async () => replay(stage.recording.trace()).sessions,
    stored: async () => JSON.stringify(replay(stage.recording.trace())),
    close: async () => visit?.abort(),
  };
}
