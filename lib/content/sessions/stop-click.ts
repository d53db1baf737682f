import { DESCRIPTORS } from '../../page/protocols/descriptors';
import { sessionOnScreen } from './on-screen';
import type { Tracker } from '../../model/fold/tracker';

/** A page that runs its own tool loop has no request to abort while it waits for the user. Only the click shows a stop. */
export function noteStopClick({ target }: Event, tracker: Tracker, at: number): void {
  const selector = DESCRIPTORS[tracker.viewed?.protocol ?? '']?.stopButton;
  if (!selector || !(target instanceof Element) || !target.closest(selector)) return;
  const session = sessionOnScreen(tracker);
  const state = [...tracker.sessions.values()].find(({ id, run }) => id === session && run);
  if (state) tracker.take({ type: 'end', ending: 'stopped', session: state.id, protocol: state.protocol }, at);
}
