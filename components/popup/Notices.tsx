import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { hostText } from '../../lib/describe';
import { t } from '../../lib/i18n';
import type { Findings } from '../../lib/live/diagnosis';
import type { TabFacts } from '../../lib/live/inspect';
import type { SavingFault } from '../../lib/live/saving';
import { LIMITS } from '../../lib/run/limits';
import { writeSettings } from '../../lib/settings';
import { turnOn } from '../../lib/sites/access';
import { openOptions, startPicking } from './leave';

interface NoticeProps {
  name: string;
  title: string;
  tone?: 'plain' | 'caution' | 'bad';
  action?: [label: string, act: () => unknown];
  children: ComponentChildren;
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
          action={fault === 'full' ? [t('popup_options'), openOptions] : undefined}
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

/** Why the tab shows nothing, or less than it could, and the next step. */
export function TabNotices({ tabId, facts, findings }: { tabId: number; facts: TabFacts; findings: Findings }): VNode {
  const { diagnosis, offFrames, limits } = findings;
  const actions: Partial<Record<string, NoticeProps['action']>> = {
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
          {t(`notice_${limit}`, (limit === 'flooded' ? LIMITS.signalsPerSecond : LIMITS.frame / 1e6).toLocaleString())}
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
