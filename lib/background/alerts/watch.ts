// Carries out what `decide` says, whenever presences, settings, the tab in view or the time change.
import browser, { type Events } from 'webextension-polyfill';
import type { Presence } from '../../model/presence';
import { isFrameKey, readPresences } from '../../storage/presences';
import { readSettings } from '../../storage/settings';
import { removeTitles } from '../../storage/titles';
import { keepAlarm, onAlarm } from '../alarms';
import { dropDeadFrames, dropLeftFrames } from '../frames';
import { goToSession } from '../live/go';
import { readListsSoon } from '../live/listed-titles';
import { readSites, readViewedTabId } from '../live/tabs';
import { fetchTitles, forgetTitles, rememberTitlesSoon } from '../live/titles';
import { createQueue, inTurn } from '../queue';
import { followReplacedTab, keepAwake } from './awake';
import { decide } from './decide';
import { readMemory, writeMemory } from './memory';
import { keyOf, notify, withdraw } from './notify';
import { rankLive } from './rank';
import { markSilentRuns } from '../settle';
import { markNewIcon, markTabs } from './tab-icons';
import { showOnToolbar } from './toolbar';

const PULSE = 'pulse';
/** The shortest period that Chrome allows. */
const PULSE_MINUTES = 0.5;

/** Notifications have their own queue, so that history never waits on the system's. */
const inOrder = createQueue();
let isQueued = false;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Call it as the background starts: only listeners added then can wake it. */
export function startAlerts(): void {
  browser.storage.session.onChanged.addListener((changes) => {
    if (Object.keys(changes).some((key) => isFrameKey(key) || key === 'titles')) reviewSoon();
    if (changes.titles) rememberTitlesSoon('all');
  });
  browser.storage.local.onChanged.addListener(({ rememberTitles, paused, sites }) => {
    if (rememberTitles?.oldValue && !rememberTitles.newValue) void forgetTitles();
    if (rememberTitles ?? paused) rememberTitlesSoon('all');
    // A frozen tab cannot say goodbye when its site is turned off.
    if (sites) void dropDeadFrames();
    reviewSoon();
  });
  browser.tabs.onReplaced.addListener((tabId, formerId) => inTurn(() => followReplacedTab(tabId, formerId)));
  browser.tabs.onRemoved.addListener(reviewSoon);
  browser.permissions.onRemoved.addListener(dropDeadFrames);
  onAlarm(PULSE, () =>
    dropDeadFrames()
      .then(() => inTurn(markSilentRuns))
      .finally(reviewSoon),
  );
  followFocus(true);
  const hearClicks = (): void => browser.notifications?.onClicked.addListener(onClicked);
  browser.permissions.onAdded.addListener(hearClicks);
  hearClicks();
  reviewSoon();
}

/** Takes a session's ending off the toolbar, for a view that has shown it to the user. */
export function markSeen(key: string): Promise<void> {
  return inTurn(async () => {
    const memory = await readMemory();
    if (!memory[key]?.unseen) return;
    await writeMemory({ ...memory, [key]: { ...memory[key], unseen: undefined } });
    await review();
  });
}

/** Forgets deleted sessions. One that a tab still shows goes with that tab, or its last run would be news again. */
export function forgetSessions(isDeleted: (key: string) => boolean): Promise<void> {
  return inTurn(async () => {
    const memory = await readMemory();
    for (const key of Object.keys(memory).filter(isDeleted)) {
      if (memory[key]!.told) void inOrder(() => withdraw(key));
      memory[key] = { ...memory[key]!, unseen: undefined, told: undefined, deletedAt: Date.now() };
    }
    await Promise.all([writeMemory(memory), removeTitles(isDeleted)]);
    await review();
  });
}

function reviewSoon(): void {
  if (isQueued) return;
  isQueued = true;
  void inTurn(() => {
    isQueued = false;
    return review();
  });
}

async function review(): Promise<void> {
  const reading = [readPresences(), readViewedTabId(), readSettings(), readMemory()] as const;
  const [presences, viewedTabId, settings, before] = await Promise.all(reading);
  const kept = Object.values(before).flatMap((known) => known.kept ?? []);
  const sites = await readSites([...presences, ...kept].map(({ tabId }) => tabId));
  const now = Date.now();
  const { memory, alerts, notices, withdrawn, wakeAt } = decide(
    { presences, sites, viewedTabId, settings, now },
    before,
  );
  await writeMemory(memory);

  // The timer is exact but goes when the service worker sleeps. The alarm wakes it, and finds tabs that crashed.
  clearTimeout(timer);
  if (wakeAt !== undefined) timer = setTimeout(reviewSoon, wakeAt - Date.now());
  // A discarded or crashed tab that the user goes back to loads a new page, which may have nothing to say.
  const hasSilentTab = presences.some(
    ({ isAsleep, isCrashed, tabId }) => (isAsleep || isCrashed) && alerts.some((each) => each.tabId === tabId),
  );
  const needsPulse = wakeAt !== undefined || hasSilentTab || presences.some(isRunning);
  listen(browser.tabs.onActivated, dropDeadFrames, hasSilentTab);
  listen(browser.tabs.onUpdated, dropLeftFrames, needsPulse);
  listen(
    browser.tabs.onUpdated,
    reviewOnLoad,
    alerts.some(({ isUnseen }) => isUnseen),
  );
  // Firefox wakes the background only for listeners that it has kept since it started.
  followFocus(import.meta.env.FIREFOX || needsPulse || alerts.length > 0);
  await (needsPulse ? keepAlarm(PULSE, PULSE_MINUTES) : browser.alarms.clear(PULSE));
  fetchTitles(presences);
  readListsSoon(presences);
  if (settings.rememberTitles && presences.length > 0) rememberTitlesSoon('live');

  for (const key of withdrawn) void inOrder(() => withdraw(key));
  for (const notice of notices) void inOrder(() => notify(notice, settings));
  await showOnToolbar(alerts.map(({ alert }) => alert!));
  listen(browser.tabs.onUpdated, markNewIcon, await markTabs(settings.markTabs ? alerts : [], presences));
  await keepAwake(presences, now);
}

/** A tab with an unseen ending may have left its site. */
function reviewOnLoad(_: number, { status }: { status?: string }): void {
  if (status === 'complete') reviewSoon();
}

/** Events of tabs and windows come all day, and each would wake the background, so we listen only while they matter. */
function listen<Listener extends (...args: never[]) => unknown>(
  event: Events.Event<Listener>,
  listener: Listener,
  isWanted: boolean,
): void {
  if (isWanted) event.addListener(listener);
  else event.removeListener(listener);
}

function followFocus(isWanted: boolean): void {
  listen(browser.tabs.onActivated, reviewSoon, isWanted);
  listen(browser.windows.onFocusChanged, reviewSoon, isWanted);
}

function isRunning({ sessions }: Presence): boolean {
  return sessions.some(({ status: { state } }) => state !== 'idle' && state !== 'disconnected');
}

async function onClicked(notificationId: string): Promise<void> {
  const key = keyOf(notificationId);
  await Promise.all([withdraw(key), visit(key)]);
}

/** Takes the user to a session. Its ending then counts as seen, even if only its tab could be shown. */
export async function visit(key: string): Promise<void> {
  const session = rankLive(await readPresences(), await readMemory()).find((each) => each.key === key);
  if (session) await goToSession(session);
  await markSeen(key);
}
