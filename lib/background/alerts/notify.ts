// A session has at most one notification, whose id is the session's key. The API exists only once the user allows it.
import browser from 'webextension-polyfill';
import { placeText, sessionName } from '../../text/session';
import { readSession } from '../../storage/history/read';
import type { Settings } from '../../storage/settings';
import { readTitles } from '../../storage/titles';
import { t } from '../../text/i18n';
import { setLabels } from '../../text/labels';
import { clockText, durationText } from '../../text/time';
import { stateText } from '../../text/status';
import type { Notice } from './decide';
import { iconFiles, lookOf } from './looks';

export async function notify(notice: Notice, { quietSeconds, tools }: Settings): Promise<void> {
  setLabels(tools);
  const { reason, session } = notice;
  const { key } = session;
  const named = (await readSession(key).catch(() => undefined)) ?? session;
  const name = sessionName(named, (await readTitles()).get(key));
  await withdraw(key);
  await browser.notifications?.create(key, {
    type: 'basic',
    iconUrl: browser.runtime.getURL(iconFiles(reason === 'quiet' ? 'working' : lookOf(reason))[128]!),
    title: headline(notice, quietSeconds),
    message: `${name}\n${placeText(named, name)}`,
  });
}

export async function withdraw(key: string): Promise<void> {
  await browser.notifications?.clear(key);
}

function headline({ reason, session: { status, last, failure } }: Notice, quietSeconds: number): string {
  if (reason === 'needsYou') return stateText(status);
  if (reason === 'quiet') return `${t('notification_quiet', clockText(quietSeconds * 1000))} · ${stateText(status)}`;
  if (reason === 'lost') return status.state === 'idle' ? t('outcome_unknown') : stateText(status);
  const run = reason === 'failed' && last?.outcome !== 'failed' ? failure : last;
  return t(`notification_${reason}`, durationText(run!.durationMs));
}
