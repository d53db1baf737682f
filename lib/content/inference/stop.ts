// Finds the button that stops a run.
import { buttonsNear, wordsOf } from './composer';
import { isButton, isUsable } from './markup';

const STOP = / (stop|abort|interrupt) |停止|中止/;
const CANCEL = /\| +(cancel|取消) +$/;
const NOT_AN_AGENT = / (record|voice|dictat|audio|video|play|speak|listen|shar|upload|download|timer)/;

/** A button that only says "Cancel" is weaker evidence of a run: it may as well be an upload's. */
type Kind = 'stop' | 'cancel';

function kindIn(words: string): Kind | undefined {
  if (NOT_AN_AGENT.test(words)) return undefined;
  return STOP.test(words) ? 'stop' : CANCEL.test(words) ? 'cancel' : undefined;
}

export function stopKind(element: Element): Kind | undefined {
  const kind = isButton(element) ? kindIn(wordsOf(element)) : undefined;
  return kind && isUsable(element) ? kind : undefined;
}

/**
 * The nearest stop button that was not one at the submission, when the buttons were called `oldButtons`. A page may
 * rebuild an old button, so one is new only if there are more than there were.
 */
export function newStop(composer: Element, oldButtons: Map<Element, string>): Element | undefined {
  const old = [...oldButtons].flatMap(([button, words]) => (kindIn(words) ? [button] : []));
  const others = buttonsNear(composer).filter((button) => kindIn(wordsOf(button)) && !old.includes(button));
  return others.length > old.filter(({ isConnected }) => !isConnected).length ? others[0] : undefined;
}
