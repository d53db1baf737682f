// A session has at most one notification. The API exists only once the user allows it.
import browser from 'webextension-polyfill';
import { placeText, sessionName } from '../../text/session';
import { readSession } from '../../storage/history/read';
import { readSettings, type Settings } from '../../storage/settings';
import { readTitles } from '../../storage/titles';
import { t } from '../../text/i18n';
import { setLabels } from '../../text/labels';
import { clockText, durationText } from '../../text/time';
import { stateText } from '../../text/status';
import type { Notice } from './decide';
import { iconFiles, type Look } from './looks';
import type { Reason } from './memory';
import { playSound } from './sound';

const LOOK_OF: Record<Reason, Look> = {
  needsYou: 'needsYou',
  reminder: 'needsYou',
  failed: 'failed',
  lost: 'failed',
  finished: 'finished',
  quiet: 'working',
};

export async function notify(notice: Notice, { quietSeconds, tools, sound }: Settings): Promise<void> {
  setLabels(tools);
  const { reason, session } = notice;
  const { key } = session;
  const named = (await readSession(key).catch(() => undefined)) ?? session;
  const name = sessionName(named, (await readTitles()).get(key));
  const words = { title: headline(notice, quietSeconds), message: `${name}\n${placeText(named, name)}` };
  const look = LOOK_OF[reason];
  await show(key, words, sound && look === 'needsYou', look);
}

/** Lets the user see and hear what "Needs you" will be like. */
export async function sendTest(): Promise<void> {
  const words = { title: browser.runtime.getManifest().name, message: t('options_trySample') };
  await show('test', words, (await readSettings()).sound);
}

async function show(
  key: string,
  words: { title: string; message: string },
  hasSound: boolean,
  look?: Look,
): Promise<void> {
  if (!browser.notifications) return;
  await withdraw(key);
  if (hasSound) playSound();
  // Firefox can lose track of a notification whose id is used again at once, and it then cannot be withdrawn.
  await browser.notifications.create(`${crypto.randomUUID()} ${key}`, {
    ...words,
    type: 'basic',
    iconUrl: browser.runtime.getURL(iconFiles(look)[128]!),
    // The system's own sound would be a second one. Firefox refuses this option.
    ...(hasSound && !import.meta.env.FIREFOX && { silent: true }),
  });
}

/** The key of the session that a notification is about. */
export function keyOf(notificationId: string): string {
  return notificationId.slice(notificationId.indexOf(' ') + 1);
}

export async function withdraw(key: string): Promise<void> {
  const ids = Object.keys((await browser.notifications?.getAll()) ?? {});
  await Promise.all(ids.filter((id) => keyOf(id) === key).map((id) => browser.notifications.clear(id)));
}

function headline({ reason, session: { status, last, failure }, hasFailed }: Notice, quietSeconds: number): string {
  if (reason === 'needsYou') return stateText(status);
  if (reason === 'reminder') return `${stateText(status)} · ${t('notification_reminder')}`;
  if (reason === 'quiet') return `${t('notification_quiet', clockText(quietSeconds * 1000))} · ${stateText(status)}`;
  if (reason === 'lost') return status.state === 'idle' && !status.isUnheard ? t('outcome_unknown') : stateText(status);
  const run = reason === 'failed' && last?.outcome !== 'failed' ? failure : last;
  const ending = t(`notification_${reason}`, durationText(run!.durationMs));
  // This takes the place of the failure's notification.
  return reason === 'finished' && hasFailed ? `${ending} · ${t('status_failedEarlier')}` : ending;
}
