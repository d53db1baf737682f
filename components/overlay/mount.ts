import { statusOf } from '../../lib/run/status';
import { sessionOnScreen } from '../../lib/tab/on-screen';
import type { Tab } from '../../lib/tab/tab';

export function mountOverlay({ tracker }: Tab): void {
  const host = document.createElement('waitlight-overlay');
  tracker.listen(() => {
    const { state, tool } = statusOf(tracker.sessions.get(sessionOnScreen(tracker) ?? ''), tracker.sessions.values());
    if (state !== 'idle' && !host.isConnected) document.documentElement.append(host);
    host.dataset.state = state;
    if (tool) host.dataset.tool = tool;
    else delete host.dataset.tool;
  });
}
