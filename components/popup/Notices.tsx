import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Findings } from '../../lib/background/live/diagnosis';
import type { TabFacts } from '../../lib/background/live/inspect';
import { turnOn } from '../../lib/background/site-access';
import { LIMITS, TRAFFIC_LIMITS, type PageLimit } from '../../lib/model/limits';
import type { Presence } from '../../lib/model/presence';
import { shortageOf, type Shortage } from '../../lib/storage/history/usage';
import type { SavingFault } from '../../lib/storage/saving-fault';
import { writeSettings } from '../../lib/storage/settings';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { hostText } from '../../lib/text/session';
import { useHistory } from '../ui/hooks';
import { diagnosticsOf } from './diagnostics';
import { openOptions, startPicking } from './leave';
import browser from 'webextension-polyfill';

interface NoticeProps {
  name: string;
  title: string;
  tone?: 'plain' | 'caution' | 'bad';
  action?: [label: string, act: () => unknown];
  children: ComponentChildren;
}

/** The figure in each limit's notice. */
const FIGURES: Record<PageLimit | Shortage, number> = {
  oversize: TRAFFIC_LIMITS.frame / 1e6,
  flooded: TRAFFIC_LIMITS.signalsPerSecond,
  backlog: TRAFFIC_LIMITS.backlog,
  calls: LIMITS.openCalls,
  sessions: LIMITS.sessionsInTab,
  name: LIMITS.name,
  siteBytes: LIMITS.siteBytes / 1e6,
  siteSessions: LIMITS.siteSessions,
  pool: 0,
};

function limitText(limit: PageLimit | Shortage): string {
  return t(`notice_${limit}`, countText(FIGURES[limit]));
}

function Notice({ name, title, tone, action, children }: NoticeProps): VNode {
  return (
    <div class="notice" role="status" data-notice={name} data-tone={tone}>
      <strong>{title}</strong>
      <p>{children}</p>
      {action && (
        <button class={tone ? undefined : 'primary'} onClick={action[1]}>
          {action[0]}
        </button>
      )}
    </div>
  );
}

/** Why history is not being written. */
export function RecordingNotices(props: { isPaused?: boolean; isPrivate?: boolean; fault?: SavingFault }): VNode {
  const { isPaused, isPrivate, fault } = props;
  const resume = (): Promise<void> => writeSettings({ paused: false });
  return (
    <>
      {fault && (
        <Notice
          name={fault}
          tone="bad"
          title={t('notice_fault')}
          action={fault === 'full' ? [t('label_options'), openOptions] : undefined}
        >
          {t(`notice_fault_${fault}`)}
        </Notice>
      )}
      {isPaused && (
        <Notice name="paused" tone="caution" title={t('notice_paused')} action={[t('notice_resume'), resume]}>
          {t('notice_pausedText')}
        </Notice>
      )}
      {isPrivate && (
        <Notice name="private" tone="plain" title={t('notice_private')}>
          {t('notice_privateText')}
        </Notice>
      )}
    </>
  );
}

/** Which of a tab's sites have used up their room in history. */
export function ShortageNotices({ presences }: { presences: Presence[] }): VNode {
  const isTouched = new Map(presences.map(({ origin, isTouched = false }) => [origin, isTouched]));
  const { value: shortages = [] } = useHistory(
    () => Promise.all([...isTouched].map(async (site) => [site[0], await shortageOf(...site)] as const)),
    [JSON.stringify([...isTouched])],
  );
  // A page can have any number of frames, and one site for each kind is enough to act on.
  const named = new Map(shortages.flatMap(([origin, shortage]) => (shortage ? [[shortage, origin] as const] : [])));
  return (
    <>
      {[...named].map(([shortage, origin]) => (
        <Notice
          key={shortage}
          name={shortage}
          tone="bad"
          title={t('notice_shortage', hostText(origin))}
          action={shortage === 'pool' ? undefined : [t('label_options'), openOptions]}
        >
          {limitText(shortage)}
        </Notice>
      ))}
    </>
  );
}

/** Why the tab shows nothing, or less than it could, and the next step. */
export function TabNotices({ tabId, facts, findings }: { tabId: number; facts: TabFacts; findings: Findings }): VNode {
  const { diagnosis, isByLook, offFrames, limits } = findings;
  const [isCopied, setCopied] = useState(false);
  const copy: NoticeProps['action'] = [
    t(isCopied ? 'notice_copied' : 'notice_copy'),
    () => navigator.clipboard.writeText(diagnosticsOf(facts)).then(() => setCopied(true)),
  ];
  const actions: Partial<Record<string, NoticeProps['action']>> = {
    outdated: copy,
    ready: facts.frames.some(({ relay }) => relay?.notices.unknown ?? relay?.notices.errors) ? copy : undefined,
    reload: [t('notice_reloadAction'), () => browser.tabs.reload(tabId)],
    button: [t('notice_buttonAction'), () => startPicking(tabId)],
  };
  return (
    <>
      {diagnosis === 'off' ? (
        <Offer origin={facts.sites[0]!.origin} />
      ) : (
        diagnosis && (
          <Notice
            name={diagnosis}
            tone={diagnosis === 'reload' ? undefined : 'plain'}
            title={t(`notice_${diagnosis}`)}
            action={actions[diagnosis]}
          >
            {t(`notice_${diagnosis}Text`)}
          </Notice>
        )
      )}
      {isByLook && diagnosis !== 'reload' && (
        <Notice name="unrecognised" tone="caution" title={t('notice_unrecognised')} action={copy}>
          {t('notice_unrecognisedText')}
        </Notice>
      )}
      {offFrames.length > 0 && (
        <details class="frames" open={diagnosis !== 'off'}>
          <summary>{t('notice_frames')}</summary>
          {offFrames.map((origin) => (
            <Offer key={origin} origin={origin} isFrame />
          ))}
        </details>
      )}
      {limits.map((limit) => (
        <Notice key={limit} name={limit} tone="caution" title={t('notice_limit')}>
          {limitText(limit)}
        </Notice>
      ))}
    </>
  );
}

function Offer({ origin, isFrame }: { origin: string; isFrame?: boolean }): VNode {
  const [isRefused, setRefused] = useState(false);
  const ask = (): Promise<void> =>
    turnOn(origin).then(
      (isAllowed) => setRefused(!isAllowed),
      // An administrator's policy can forbid a site.
      () => setRefused(true),
    );
  return (
    <Notice
      name={isFrame ? 'frame' : 'off'}
      title={t(isFrame ? 'notice_frameOff' : 'notice_off', hostText(origin))}
      action={[t(isFrame ? 'notice_frameAction' : 'notice_offAction'), ask]}
    >
      {t('notice_offText')} {isRefused && <b>{t('notice_refused')}</b>}
    </Notice>
  );
}
