// Carries out what `decide` says, whenever presences, settings or the time change.
import browser from 'webextension-polyfill';
import { keepAlarm, onAlarm } from '../alarms';
import { dropDeadFrames, dropLeftFrames } from '../frames';
import { createQueue, inTurn } from '../queue';
import { readPresences } from '../../storage/presences';
import type { Presence } from '../../model/presence';
import { goToTab } from '../live/tabs';
import { readSettings } from '../../storage/settings';
import { decide } from './decide';
import { MEMORY_KEY, readMemory, writeMemory } from './memory';
import { notify, withdraw } from './notify';
import { followTitles, forgetTitles } from './titles';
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
    if (Object.keys(changes).some((key) => key !== MEMORY_KEY)) reviewSoon();
  });
  browser.storage.local.onChanged.addListener(({ rememberTitles }) => {
    if (rememberTitles?.oldValue && !rememberTitles.newValue) void forgetTitles();
    reviewSoon();
  });
  onAlarm(PULSE, () => dropDeadFrames().finally(reviewSoon));
  browser.tabs.onRemoved.addListener(withdrawFromTab);
  const hearClicks = (): void => browser.notifications?.onClicked.addListener(goToSession);
  browser.permissions.onAdded.addListener(hearClicks);
  hearClicks();
  reviewSoon();
}

/** Takes a session's ending off the toolbar, for a view that has shown it to the user. */
export function markSeen(key: string): Promise<void> {
  return inTurn(async () => {
    const memory = await readMemory();
    if (!memory[key]?.isUnseen) return;
    await writeMemory({ ...memory, [key]: { ...memory[key], isUnseen: false } });
    await review();
  });
}

/** Forgets deleted sessions. One that a tab still shows goes with that tab, or its last run would be news again. */
export function forgetSessions(isDeleted: (key: string) => boolean): Promise<void> {
  return inTurn(async () => {
    const memory = await readMemory();
    for (const key of Object.keys(memory).filter(isDeleted)) {
      if (memory[key]!.told) void inOrder(() => withdraw(key));
      memory[key] = { ...memory[key]!, isUnseen: false, told: undefined, deletedAt: Date.now() };
    }
    await writeMemory(memory);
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
  const [presences, before, settings] = await Promise.all([readPresences(), readMemory(), readSettings()]);
  const { memory, standing, notices, withdrawn, wakeAt } = decide(presences, before, settings, Date.now());
  await writeMemory(memory);

  // The timer is exact but goes when the service worker sleeps. The alarm wakes it, and finds tabs that crashed.
  clearTimeout(timer);
  if (wakeAt !== undefined) timer = setTimeout(reviewSoon, wakeAt - Date.now());
  // A discarded tab that the user goes back to loads a new page, which may have nothing to say.
  const hasSleeper = presences.some(({ isAsleep, tabId }) => isAsleep && standing.some((each) => each.tabId === tabId));
  browser.tabs.onActivated[hasSleeper ? 'addListener' : 'removeListener'](dropDeadFrames);
  const needsPulse = wakeAt !== undefined || hasSleeper || presences.some(isRunning);
  browser.tabs.onUpdated[needsPulse ? 'addListener' : 'removeListener'](dropLeftFrames);
  await (needsPulse ? keepAlarm(PULSE, PULSE_MINUTES) : browser.alarms.clear(PULSE));
  followTitles(settings.rememberTitles && presences.length > 0);

  for (const key of withdrawn) void inOrder(() => withdraw(key));
  for (const notice of notices) void inOrder(() => notify(notice, settings.quietSeconds));
  await showOnToolbar(standing);
}

function isRunning({ sessions }: Presence): boolean {
  return sessions.some(({ status: { state } }) => state !== 'idle' && state !== 'disconnected');
}

async function goToSession(key: string): Promise<void> {
  const tabId = (await readMemory())[key]?.tabId;
  await withdraw(key);
  if (tabId !== undefined) await goToTab(tabId);
  await markSeen(key);
}

/** A frozen tab's notifications stay, though its sessions are absent. A closed tab's would lead nowhere. */
function withdrawFromTab(closedId: number): Promise<void> {
  return inTurn(async () => {
    const told = Object.entries(await readMemory()).filter(([, { tabId, told }]) => told && tabId === closedId);
    if (told.length === 0) return;
    // Another tab may show the same session, and take its notification over.
    await review();
    const memory = await readMemory();
    for (const [key] of told) if (memory[key]?.tabId === closedId) void inOrder(() => withdraw(key));
  });
}
