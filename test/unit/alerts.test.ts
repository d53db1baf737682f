import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { decide, MENU_MS, MOST_ABSENT, type Decision } from '../../lib/background/alerts/decide.ts';
import { MOST_KEPT } from '../../lib/background/alerts/kept.ts';
import { nextToVisit, rankLive, type Visit } from '../../lib/background/alerts/rank.ts';
import { ASK_DELAY_MS, LOSS_DELAY_MS, NEWS_MS, REMINDER_MS } from '../../lib/background/alerts/rules.ts';
import type { Presence } from '../../lib/model/presence.ts';
import { Tracker } from '../../lib/model/fold/tracker.ts';
import type { Signal } from '../../lib/model/signal.ts';
import { statusOf } from '../../lib/model/status.ts';
import { DEFAULTS, type Settings } from '../../lib/storage/settings.ts';

vi.mock('webextension-polyfill', () => ({ default: {} }));

const ALL_ON = { notifyNeedsYou: true, notifyFinished: true, notifyFailed: true, notifyQuiet: true };
const PROMPT: Signal = { type: 'prompt' };
const DONE: Signal = { type: 'end', ending: 'completed' };
const FAIL: Signal = { type: 'end', ending: 'failed' };
const ask = (id = 'a'): Signal => ({ type: 'ask', id, tool: 'bash' });
const answer = (id = 'a'): Signal => ({ type: 'answer', id, decision: 'granted' });

/** Tabs that keep their sessions with the real tracker, and a decision after each change. */
function world(changes: Partial<Settings> = {}) {
  const tabs = new Map<number, Tracker>();
  const sites = new Map<number, string>();
  const up = new Map<string, string>();
  const told: string[] = [];
  let decision = { memory: {} } as Decision;
  let now = 1e12;
  let toolbarAt: number | undefined;
  let viewed: { tab: number; id: string } | undefined;

  function review() {
    const presences = [...tabs].map(([tabId, states]): Presence => {
      const all = [...states.sessions.values()];
      const sessions = all.map((state) => ({
        ...state,
        startedAt: state.run?.startedAt,
        status: statusOf(state, all),
      }));
      return {
        tabId,
        frameId: 0,
        origin: 'http://localhost',
        source: `${tabId}`,
        sessions,
        onScreen: toolbarAt ? 's' : viewed?.id,
        toolbarAt,
      };
    });
    // Through JSON, as it is when the service worker sleeps.
    const memory = JSON.parse(JSON.stringify(decision.memory));
    const settings = { ...DEFAULTS, ...ALL_ON, remind: false, ...changes };
    decision = decide({ presences, sites, viewedTabId: viewed?.tab, settings, now }, memory);
    for (const key of decision.withdrawn) up.delete(key);
    for (const { reason, session } of decision.notices) {
      up.set(session.key, reason);
      told.push(reason);
    }
  }
  return {
    told,
    up: () => [...up.values()],
    toolbar: () => decision.alerts.map(({ alert }) => alert),
    decision: () => decision,
    now: () => now,
    /** Several signals are reported together. */
    hear(signals: Signal | Signal[], tab = 1, session = 's') {
      if (!sites.has(tab)) sites.set(tab, 'http://localhost');
      if (!tabs.has(tab))
        tabs
          .set(tab, new Tracker(`${tab}`))
          .get(tab)!
          .resume([]);
      for (const signal of [signals].flat()) tabs.get(tab)!.take({ ...signal, protocol: 'dsh', session }, now);
      review();
    },
    /** Decides only when it asked to be woken. */
    wait(ms: number) {
      const until = now + ms;
      while (decision.wakeAt !== undefined && decision.wakeAt <= until) {
        now = decision.wakeAt;
        review();
      }
      now = until;
    },
    view(tab?: number, id = 's') {
      viewed = tab === undefined ? undefined : { tab, id };
      toolbarAt = undefined;
      review();
    },
    openMenu() {
      [viewed, toolbarAt] = [undefined, now];
      review();
    },
    /** Returns the way to bring the tab back as it was. */
    close(tab: number) {
      const states = tabs.get(tab)!;
      for (const each of [tabs, sites]) each.delete(tab);
      review();
      return () => (tabs.set(tab, states), sites.set(tab, 'http://localhost'), review());
    },
    /** The tab has a new address, and its old page has yet to say goodbye. */
    navigate: (tab: number, site: string) => (sites.set(tab, site), review()),
    /** Gives the tab a new page, which knows of no session. */
    load(tab: number, site = 'http://localhost') {
      tabs
        .set(tab, new Tracker(`${tab} again`))
        .get(tab)!
        .resume([]);
      sites.set(tab, site);
      review();
    },
  };
}

describe('the toolbar', () => {
  test('lists states by urgency, and seeing a session clears only its own ending', () => {
    const w = world();
    for (const tab of [1, 2, 3, 4]) w.hear(PROMPT, tab, `s${tab}`);
    w.wait(100);
    w.hear(DONE, 2, 's2');
    w.hear(FAIL, 3, 's3');
    w.hear(ask(), 4, 's4');
    expect(w.toolbar()).toEqual(['needsYou', 'failed', 'finished', 'working']);
    w.view(3, 'another session in that tab');
    expect(w.toolbar()).toContain('failed');
    for (const tab of [3, 4]) w.view(tab, `s${tab}`);
    w.view();
    expect(w.toolbar()).toEqual(['needsYou', 'finished', 'working']);
  });

  test('has nothing for a run that ended in view, or was stopped', () => {
    const w = world({ longRunSeconds: 0 });
    w.view(1);
    for (const signal of [PROMPT, FAIL]) w.hear(signal);
    w.view();
    w.wait(100);
    expect(w.toolbar()).toEqual([]);
    for (const signal of [PROMPT, { type: 'end', ending: 'stopped' } as const]) w.hear(signal);
    expect([w.toolbar(), w.told]).toEqual([[], []]);
  });
});

test('the shortcut goes round the questions, the oldest first, and then the unseen endings', () => {
  const w = world();
  for (const [tab, signal] of [DONE, ask(), { type: 'activity' } as const, ask(), ask()].entries()) {
    w.hear(PROMPT, tab, `s${tab}`);
    w.wait(100);
    w.hear(signal, tab, `s${tab}`);
  }
  // The user is at a later question by their own choice.
  w.view(3, 's3');
  let at: { tabId: number; id: string; key: string } = { tabId: 3, id: 's3', key: '' };
  const visited = Array.from({ length: 8 }, () => {
    at = nextToVisit(w.decision().alerts, at.tabId, { key: at.key, at: w.now() })!;
    w.view(at.tabId, at.id);
    return at.tabId;
  });
  expect(visited).toEqual([1, 3, 4, 0, 1, 3, 4, 1]);
});

describe('the shortcut, in the tab where it last went', () => {
  function visited() {
    const w = world();
    w.hear([PROMPT, ask()], 1, 'a');
    w.hear([PROMPT, FAIL], 2, 'failed');
    w.wait(100);
    const visit: Visit = { key: 'http://localhost a', at: w.now() };
    return { w, next: () => nextToVisit(w.decision().alerts, 1, visit)?.id };
  }

  test('goes back to a session that the user has left', () => {
    const { w, next } = visited();
    w.view(1, 'a');
    expect(next()).toBe('failed');
    w.view(1, 'b');
    expect(next()).toBe('a');
  });

  test('goes past a session that it could not open, until that asks again', () => {
    const { w, next } = visited();
    w.view(1, 'b');
    expect(next()).toBe('failed');
    w.wait(100);
    w.hear([answer(), ask('again')], 1, 'a');
    expect(next()).toBe('a');
  });
});

describe('an unseen ending', () => {
  function reloaded(signal: Signal) {
    const w = world({ longRunSeconds: 0 });
    w.hear(PROMPT);
    w.wait(100);
    w.hear(signal);
    w.wait(LOSS_DELAY_MS);
    w.load(1);
    return w;
  }

  test.each([
    ['finished', DONE],
    ['failed', FAIL],
    ['lost', { type: 'lost' }],
  ] as const)('outlasts a reload until it is seen: %s', (alert, signal) => {
    const w = reloaded(signal);
    w.wait(600_000);
    w.view(1, 'another');
    expect([w.toolbar(), w.told, w.up()]).toEqual([[alert], [alert], [alert]]);
    expect(rankLive([], w.decision().memory)).toMatchObject([{ id: 's', tabId: 1, alert }]);
    w.view(1);
    expect([w.toolbar(), w.up(), rankLive([], w.decision().memory)]).toEqual([[], [], []]);
  });

  test('goes with its tab, or when that leaves the site', () => {
    const [closed, left] = [reloaded(FAIL), reloaded(FAIL)];
    closed.close(1);
    left.load(1, 'https://elsewhere.test');
    for (const w of [closed, left])
      expect([w.toolbar(), w.up(), rankLive([], w.decision().memory)]).toEqual([[], [], []]);
  });

  test('goes though the tab is seen at its next site before its page has left', () => {
    const w = world();
    w.hear([PROMPT, FAIL]);
    w.navigate(1, 'https://elsewhere.test');
    w.load(1, 'https://elsewhere.test');
    expect([w.told, w.toolbar(), w.up()]).toEqual([['failed'], [], []]);
  });

  test('goes though its page tells of it only once the tab is at its next site', () => {
    const w = world();
    w.hear([PROMPT]);
    w.navigate(1, 'https://elsewhere.test');
    w.hear([FAIL]);
    w.load(1, 'https://elsewhere.test');
    expect([w.toolbar(), w.up()]).toEqual([[], []]);
  });

  test('is kept for only so many sessions', () => {
    const w = world();
    for (let count = 0; count < MOST_KEPT + 5; count++) {
      w.hear([PROMPT, FAIL], 1, `s${count}`);
      w.load(1);
    }
    expect(w.toolbar()).toHaveLength(MOST_KEPT);
  });
});

describe('notifications', () => {
  test('each has its own switch, and the toolbar needs none', () => {
    const w = world({ notifyNeedsYou: false, notifyFailed: false, notifyQuiet: false, notifyFinished: false });
    for (const signal of [PROMPT, ask(), answer(), FAIL, PROMPT, DONE]) {
      w.hear(signal);
      w.wait(500_000);
    }
    expect([w.told, w.toolbar()]).toEqual([[], ['failed']]);
  });

  test('only a long run tells that it finished, and any run that it failed', () => {
    const w = world();
    for (const [ms, end] of [
      [29_000, DONE],
      [30_000, DONE],
      [5, FAIL],
    ] as const) {
      w.hear(PROMPT);
      w.wait(ms);
      w.hear(end);
    }
    expect([w.told, w.up()]).toEqual([['finished', 'failed'], ['failed']]);
    w.view(1);
    expect(w.up()).toEqual([]);
  });

  test('a question is told once, through a reconnection, and withdrawn when answered', () => {
    const w = world();
    for (const signal of [PROMPT, ask()]) w.hear(signal);
    w.wait(600_000);
    w.hear({ type: 'lost' });
    w.wait(LOSS_DELAY_MS - 1);
    w.hear({ type: 'start' });
    w.wait(5000);
    expect([w.told, w.up()]).toEqual([['needsYou'], ['needsYou']]);
    w.hear(answer());
    expect(w.up()).toEqual([]);
  });

  test('a notification goes with its page, and a reload does not give it again', () => {
    const w = world();
    for (const signal of [PROMPT, ask()]) w.hear(signal);
    w.wait(5000);
    const reopen = w.close(1);
    expect(w.up()).toEqual([]);
    reopen();
    w.wait(5000);
    expect([w.told, w.toolbar()]).toEqual([['needsYou'], ['needsYou']]);
  });

  test('a second approval for the same tool is told, though it was asked long before with the first', () => {
    const w = world();
    for (const signal of [PROMPT, ask('a'), ask('b')]) w.hear(signal);
    w.wait(10 * NEWS_MS);
    w.hear(answer('a'));
    expect([w.told, w.up()]).toEqual([['needsYou', 'needsYou'], ['needsYou']]);
  });

  test('a failure is told, and stays on the toolbar through the runs that were queued behind it', () => {
    const w = world({ longRunSeconds: 0 });
    w.hear(PROMPT);
    w.wait(100);
    w.hear([FAIL, PROMPT]);
    expect([w.up(), w.toolbar()]).toEqual([['failed'], ['failed']]);
    w.wait(100);
    w.hear(DONE);
    expect([w.told, w.up(), w.toolbar()]).toEqual([['failed', 'finished'], ['finished'], ['failed']]);
    expect(w.decision().notices).toMatchObject([{ hasFailed: true }]);
    w.view(1);
    expect([w.up(), w.toolbar()]).toEqual([[], []]);
  });

  const LOST: Signal = { type: 'lost' };
  const VANISH: Signal = { type: 'end', ending: 'unknown' };

  test.each([[[LOST]], [[VANISH]], [[LOST, VANISH]]])('an agent that dies is told once: %j', (signals) => {
    const w = world();
    w.hear(PROMPT);
    for (const signal of signals) {
      w.wait(100);
      w.hear(signal);
      w.wait(600_000);
    }
    expect([w.told, w.up(), w.toolbar()]).toEqual([['lost'], ['lost'], ['lost']]);
    w.view(1);
    w.view();
    w.wait(600_000);
    expect([w.told, w.up(), w.toolbar()]).toEqual([['lost'], [], []]);
  });

  test('a stream that closes as the user moves to another session is no death', () => {
    const w = world();
    w.hear(PROMPT);
    w.view(1, 'another');
    w.hear(LOST);
    w.view();
    w.wait(60_000);
    expect([w.told, w.toolbar()]).toEqual([[], []]);
  });

  test('an agent that comes back with its question still open asks again', () => {
    const w = world();
    for (const signal of [PROMPT, ask(), LOST, { type: 'start', joined: true } as const]) {
      w.hear(signal);
      w.wait(100_000);
    }
    expect([w.told, w.up(), w.toolbar()]).toEqual([['needsYou', 'lost', 'needsYou'], ['needsYou'], ['needsYou']]);
  });

  test('a question that answers itself, or that the user saw, is not told', () => {
    const w = world();
    for (const signal of [PROMPT, ask()]) w.hear(signal);
    w.wait(50);
    w.hear(answer());
    w.view(1);
    w.hear(ask('b'));
    w.wait(5000);
    w.view();
    w.wait(5000);
    expect([w.told, w.toolbar()]).toEqual([[], ['needsYou']]);
  });

  test('what happens while a menu of the toolbar seems to be open is told only if the user does not come back', () => {
    const [back, gone] = [world(), world()];
    for (const w of [back, gone]) {
      w.hear(PROMPT);
      w.openMenu();
      w.hear(FAIL);
      w.wait(MENU_MS - 1);
    }
    back.view(1);
    for (const w of [back, gone]) w.wait(1);
    expect([back.told, gone.told]).toEqual([[], ['failed']]);
  });

  test('each silence is told once, even if the connection is lost in it', () => {
    const w = world({ notifyFailed: false });
    w.hear(PROMPT);
    w.wait(119_000);
    expect(w.told).toEqual([]);
    w.wait(600_000);
    expect(w.up()).toEqual(['quiet']);
    w.hear({ type: 'activity' });
    expect(w.up()).toEqual([]);
    w.hear({ type: 'lost' });
    w.wait(600_000);
    expect([w.told, w.decision().wakeAt]).toEqual([['quiet', 'quiet'], undefined]);
  });

  test('a server whose keepalives stop is looked at once more, and then left alone', () => {
    const w = world({ notifyQuiet: false });
    w.hear(PROMPT);
    for (const _ of [1, 2]) {
      w.wait(1000);
      w.hear({ type: 'keepalive' });
    }
    w.wait(60_000);
    expect([w.toolbar(), w.decision().wakeAt]).toEqual([['lost'], undefined]);
  });

  test('replayed history tells nothing', () => {
    const w = world({ longRunSeconds: 0 });
    const old = { replayed: true, reportedAt: w.now() - 10 * NEWS_MS };
    for (const signal of [{ type: 'start' } as const, ask(), answer(), FAIL]) {
      w.hear({ ...signal, ...old });
      w.wait(2000);
    }
    w.view(1);
    w.view();
    w.hear(PROMPT);
    w.wait(2000);
    w.hear({ ...DONE, replayed: true });
    expect([w.told, w.toolbar()]).toEqual([[], ['finished']]);
  });

  test("a subagent's ending tells nothing, and its question is its parent's", () => {
    const w = world({ longRunSeconds: 0 });
    w.hear(PROMPT);
    for (const signal of [{ type: 'info', parent: 's' } as const, PROMPT, ask()]) w.hear(signal, 1, 'child');
    w.wait(ASK_DELAY_MS);
    expect(w.decision().notices).toMatchObject([{ reason: 'needsYou', session: { id: 's' } }]);
    for (const signal of [answer(), FAIL]) w.hear(signal, 1, 'child');
    for (const signal of [{ type: 'info', parent: 'elsewhere' } as const, PROMPT, FAIL]) w.hear(signal, 1, 'orphan');
    expect([w.told, w.toolbar()]).toEqual([['needsYou'], ['working']]);
  });

  test('each event is told once, however many tabs hear it and however late', async () => {
    const delays = fc.array(fc.nat(200), { minLength: 1, maxLength: 4 });
    const runs = fc.array(fc.record({ asks: fc.nat(2), ms: fc.constantFrom(0, 40, 3000) }), { maxLength: 4 });
    const once = fc.property(delays, runs, (delays, runs) => {
      const w = world();
      const expected: string[] = [];
      const everyTab = (signal: Signal, thenMs: number) => {
        for (const [tab, ms] of delays.entries()) {
          w.wait(ms);
          w.hear(signal, tab);
        }
        w.wait(thenMs);
      };
      for (const { asks, ms } of runs) {
        everyTab(PROMPT, ms);
        for (let index = 0; index < asks; index++) {
          everyTab(ask(`${index}`), 3000);
          everyTab(answer(`${index}`), 0);
          expected.push('needsYou');
        }
        everyTab(FAIL, 2000);
        expected.push('failed');
      }
      if (runs.length > 0) for (const tab of delays.keys()) w.close(delays.length - 1 - tab);
      expect(w.told).toEqual(expected);
    });
    await fc.assert(once, { seed: 4, numRuns: 200 });
  });
});

describe('the reminder', () => {
  function asked() {
    const w = world({ remind: true });
    for (const tab of [1, 2]) w.hear([PROMPT, ask()], tab);
    w.wait(ASK_DELAY_MS + REMINDER_MS - 1);
    expect(w.told).toEqual(['needsYou']);
    return w;
  }

  test('comes once, through two tabs and a reload, and goes with the answer', () => {
    const w = asked();
    w.close(2);
    w.close(1)();
    w.wait(1);
    expect(w.up()).toEqual(['reminder']);
    w.wait(10 * REMINDER_MS);
    w.hear(answer());
    expect([w.told, w.up()]).toEqual([['needsYou', 'reminder'], []]);
  });

  test('of an answered question does not come for the next', () => {
    const w = asked();
    w.close(2);
    w.hear([answer(), ask('b')]);
    w.wait(REMINDER_MS);
    expect(w.told).toEqual(['needsYou', 'needsYou']);
    w.wait(ASK_DELAY_MS);
    expect(w.up()).toEqual(['reminder']);
  });

  test('is put off while the session is in view', () => {
    const w = asked();
    w.view(1);
    w.wait(1);
    w.view();
    expect(w.told).toEqual(['needsYou']);
    w.wait(REMINDER_MS);
    expect(w.told).toEqual(['needsYou', 'reminder']);
  });
});

test('the memory of sessions that no tab shows is bounded', () => {
  const w = world();
  for (let tab = 0; tab < MOST_ABSENT + 20; tab++) {
    w.wait(1);
    w.hear(PROMPT, tab, `s${tab}`);
    w.close(tab);
  }
  const keys = Object.keys(w.decision().memory);
  expect([keys.length, keys.includes('http://localhost s0')]).toEqual([MOST_ABSENT, false]);
});
