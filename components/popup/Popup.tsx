import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import type { Tabs } from 'webextension-polyfill';
import { diagnose } from '../../lib/background/live/diagnosis';
import { webOrigin } from '../../lib/background/live/inspect';
import { faultOf } from '../../lib/storage/saving-fault';
import { t } from '../../lib/text/i18n';
import { labelledKey } from '../../lib/text/labels';
import { useKeptFocus } from '../ui/focus';
import { useHistory, useSettings } from '../ui/hooks';
import { useLive, useMarkSeen } from '../ui/live';
import { chooseSession, keysInTab, keysOfBadge } from './choose';
import { Empty } from './Empty';
import { Footer } from './Footer';
import { useSavingFault, useTab } from './hooks';
import { HistoryList, LiveList } from './Lists';
import { RecordingNotices, ShortageNotices, TabNotices } from './Notices';
import { SessionView } from './SessionView';
import { TopBar, ViewSwitch } from './TopBar';
import './popup.css';

export function Popup({ firstTab }: { firstTab?: Tabs.Tab }): VNode {
  const { tab, facts } = useTab(firstTab);
  const settings = useSettings();
  const { presences, live, now } = useLive(500);
  const savingFault = useSavingFault();
  const [view, setView] = useState<{ isFirst?: boolean; isHistory?: boolean; picked?: string }>({ isFirst: true });
  const main = useRef<HTMLElement>(null);

  const here = presences?.filter(({ tabId }) => tabId === tab?.id) ?? [];
  const ownKeys = keysInTab(here, live);
  // Taken once: showing an ending clears it from the badge, and the popup must not then move on to the next.
  const badgeKeys = useMemo(() => keysOfBadge(here, live), [presences === undefined]);
  const keys = [view.picked, ...(view.isFirst ? badgeKeys : []), ...ownKeys].filter((key) => key !== undefined);
  const liveKeys = live.map(({ key }) => key);
  const origins = [...new Set([webOrigin(tab?.url), ...here.map(({ origin }) => origin)])].filter(Boolean) as string[];
  const { value: chosen, error } = useHistory(
    async () => presences && chooseSession(keys, liveKeys, origins),
    [presences === undefined, JSON.stringify([keys, liveKeys, origins])],
  );
  // Without a database there is still what the tabs say.
  const isUnread = error !== undefined || (savingFault !== undefined && !chosen);
  const key = isUnread ? [...keys, ...liveKeys].find((each) => liveKeys.includes(each)) : chosen?.key;
  const shown = live.find((session) => session.key === key);
  const session = chosen?.stored ?? shown;
  useMarkSeen(view.isHistory ? undefined : session?.key);
  useKeptFocus();
  const findings = facts && diagnose(facts, here);

  function show(next: typeof view): void {
    setView(next);
    main.current?.focus();
    scrollTo(0, 0);
  }
  const pick = (picked?: string): void => show({ picked });
  const isHome = !view.isHistory && (view.picked === undefined || view.picked === ownKeys[0]);
  const isInTab = key !== undefined && ownKeys.includes(key);
  const caption = isInTab ? 'popup_thisTab' : shown ? 'popup_otherTab' : isHome ? 'popup_latest' : undefined;

  return (
    <>
      <TopBar sessionKey={view.isHistory ? undefined : chosen?.stored?.key} windowId={tab?.windowId}>
        <ViewSwitch isHistory={view.isHistory ?? false} onView={(isHistory) => show({ isHistory })} />
      </TopBar>
      <main ref={main} tabIndex={-1}>
        <RecordingNotices
          isPaused={settings?.paused}
          isPrivate={tab?.incognito}
          fault={error ? faultOf(error) : savingFault}
        />
        <ShortageNotices presences={here} />
        {isHome && tab && facts && findings && <TabNotices tabId={tab.id!} facts={facts} findings={findings} />}
        {view.isHistory ? (
          <HistoryList onPick={pick} />
        ) : session ? (
          <SessionView
            key={labelledKey(session.key)}
            session={session}
            stored={chosen?.stored}
            live={live}
            caption={caption && t(caption)}
            ownTabId={tab?.id}
            now={now}
            onPick={pick}
          />
        ) : (
          (chosen ?? error) !== undefined && <Empty hasNextStep={findings?.diagnosis !== undefined} />
        )}
      </main>
      <div class="bottom">
        {live.some((each) => view.isHistory || each !== shown) && (
          <LiveList live={live} current={view.isHistory ? undefined : key} now={now} onPick={pick} />
        )}
        <Footer tabId={tab?.id} sites={facts?.sites ?? []} retentionDays={settings?.retentionDays} />
      </div>
    </>
  );
}
