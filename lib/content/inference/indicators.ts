// Follows the elements that have said something of a run since it began, so that the page need never be searched.
import { isVisible } from './markup';
import { isError, isRunningIndicator, isThinkingElement, decisionOf } from './parts';

/** Those that are shown now. */
export interface Indicators {
  running: Element[];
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
  const running = follower(isRunningIndicator);
  const approvals = follower((element) => decisionOf(element) === 'granted');
  const errors = follower(isError);
  const placeholders = follower((element) => !hasReply && isThinkingElement(element));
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

function follower(isMark: Test): (changed: Element[], isStale?: Test) => Element[] {
  let marks: Element[] = [];
  return (changed, isStale) => {
    const candidates = new Set([...marks.filter((mark) => !isStale?.(mark)), ...changed]);
    marks = [...candidates].filter((each) => each.isConnected && isMark(each)).slice(-MOST_OF_A_KIND);
    return marks.filter(isVisible);
  };
}
