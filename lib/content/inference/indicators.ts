// Keeps lists of the spinners, approval buttons and errors among the elements that changed, so that the page is never searched.
import { mayAsk } from './asking';
import { isVisible } from './markup';
import { isError, isRunningIndicator, isThinkingElement } from './parts';

/** The elements of each kind that are visible now. */
export interface Indicators {
  running: Element[];
  /** Buttons that may answer a request for approval, or a question. */
  approvals: Element[];
  /** An error counts until the answer goes on below it. */
  errors: Element[];
  /** A "Thinking…" that stands in for the reply. Once there is one, it is only a heading. */
  placeholders: Element[];
}

const MOST_OF_A_KIND = 100;

/** The result takes the elements that have changed, and the passage of the reply that gained text, if one did. */
export function trackIndicators(): (changed: Element[], written?: Element) => Indicators {
  let hasReply = false;
  const running = tracker(isRunningIndicator);
  const approvals = tracker(mayAsk);
  const errors = tracker(isError);
  const placeholders = tracker((element) => !hasReply && isThinkingElement(element));
  return (changed, written) => {
    hasReply ||= written !== undefined;
    const isPassed = (error: Element): boolean =>
      written !== undefined && (error.compareDocumentPosition(written) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
    return {
      running: running(changed),
      approvals: approvals(changed),
      errors: errors(changed, isPassed).filter(({ textContent }) => textContent.trim()),
      placeholders: placeholders(changed),
    };
  };
}

type Test = (element: Element) => boolean;

function tracker(isOfKind: Test): (changed: Element[], isStale?: Test) => Element[] {
  let kept: Element[] = [];
  return (changed, isStale) => {
    const candidates = new Set([...kept.filter((each) => !isStale?.(each)), ...changed]);
    kept = [...candidates].filter((each) => each.isConnected && isOfKind(each)).slice(-MOST_OF_A_KIND);
    return kept.filter(isVisible);
  };
}
