// Decides whether a submission began an agent's run. Timers, command runners and chats between people also have
// fields, spinners and Stop buttons, so no one sign is enough.
import { ancestorsOf } from '../dom';
import { labelOf, markupOf, wordsIn } from './markup';
import { stopKind } from './stop';

/** What the page has shown since the submission. */
export interface Evidence {
  /** The field, or the messages, are marked up as a conversation's. */
  isChat: boolean;
  /** Where the page has repeated the prompt. */
  echo?: Element;
  /** The echo is marked up as the user's message. */
  isEchoUsers: boolean;
  /** The user asked for the last answer again, so there is no prompt to repeat. */
  isRepeat: boolean;
  /** The page took typed text out of the field. */
  isTaken: boolean;
  composer?: Element;
  /** A stop button that the submission brought up. */
  stop?: Element;
  /** An assistant's message, or a tool call, is marked as under way. */
  isAwaited: boolean;
  /** A passage that has gained words several times in a row. */
  streamed?: Element;
  /** The prompt became a row of a list, and that passage is not in a new row of it, nor marked as an assistant's. */
  isApart: boolean;
}

const CAPTIONS = / (captions?|subtitles?|transcription) |字幕/;

export function isAgentRun(evidence: Evidence): boolean {
  const { isChat, echo, isRepeat, isTaken, stop, isAwaited, streamed, isApart } = evidence;
  // Live captions gain words just as an answer does.
  const isReply = streamed && (stop ?? !(isApart || isCaption(streamed)));
  // A command's output may grow within a line too, as a row of test results does.
  if (isReply && (isTaken || isRepeat || (echo ?? stop)) && (isChat || !isCode(streamed))) return true;
  if (stop && (isChat || echo) && /generat|respon|answer|生成|回答/.test(labelOf(stop))) return true;
  return isChat && (isRepeat || echo !== undefined) && (isAwaited || isChatsStop(evidence));
}

function isChatsStop({ stop, echo, isEchoUsers, composer }: Evidence): boolean {
  if (!stop || isInRow(stop, echo, composer)) return false;
  if (stopKind(stop) === 'stop') return true;
  const isMessage = isEchoUsers || Boolean(echo?.closest('[role=log]'));
  return isMessage && !document.querySelector('progress, [role=progressbar]');
}

/** A button that is closer to the new row than to the field stops that row's job. */
export function isInRow(button: Element, row: Element | undefined, composer: Element | undefined): boolean {
  if (!row || !composer) return false;
  const [aroundRow, aroundComposer] = [ancestorsOf(row), ancestorsOf(composer)];
  const shared = ancestorsOf(button).find((element) => aroundRow.includes(element));
  return shared !== undefined && !aroundComposer.includes(shared);
}

const isCaption = (passage: Element): boolean =>
  ancestorsOf(passage)
    .slice(0, 4)
    .some((each) => CAPTIONS.test(markupOf(each) + wordsIn(each.ariaLabel ?? '')));

const isCode = (passage: Element): boolean =>
  passage.closest('pre, code, samp') !== null || /monospace/.test(getComputedStyle(passage).fontFamily);
