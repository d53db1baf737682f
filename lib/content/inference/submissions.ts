// The part of inference that every page loads. It only listens, until the user does something that may send a prompt.
import { loadScripts } from '../../messaging/load';
import { hasDoubt } from '../../model/presence';
import type { Addressed } from '../../model/signal';
import { ancestorsOf } from '../dom';
import type { Relay } from '../relay';
import { buttonsNear, draftIn, findComposer, isChatComposer, isComposer, surroundingsOf, wordsOf } from './composer';
import { isButton, labelOf } from './markup';
import { Recorder } from './recorder';

/** A script's click this soon after a submission is the page's way of sending it. */
const ECHO_MS = 1000;

/** What may have been a prompt. */
export interface Submission {
  /** It was `typed`, a `suggestion` was clicked, a `repeat` was asked for, or only a decoder knows of it. */
  kind: 'typed' | 'suggestion' | 'repeat' | 'decoded';
  field?: Element;
  /** Kept only to tell the page's copy of the prompt from a reply. */
  text: string;
  /** The field is a chat's. Its send button says so, and may be gone a moment later. */
  isChat?: boolean;
  at: number;
  /** The buttons near the field, and what they were called. One that said Stop already belongs to something else. */
  oldButtons: Map<Element, string>;
  /** Whoever takes the submission must stop it. */
  recorder: Recorder;
}

/** The inference script, once it has been loaded. */
export interface Inference {
  submit(submission: Submission): void;
  /** Takes a decoder's signal, or with none, the news that a decoder is in doubt. */
  hear(signal: Addressed | undefined, at: number): void;
}

/** The decoders may be unable to follow a run that they begin. */
export const mayFail = ({ notices, isLate }: Relay): boolean => hasDoubt(notices) || (isLate && !notices.isDecoded);

const SEND = / (send|submit|ask|run|go|generate) |发送|提交/;
const REPEAT = / (regenerate|retry|rerun|resend|redo|try again|continue) |重新(生成|回答)|重试|继续/;
/** Two words or more, in a script with spaces or without. */
const PHRASE = /\p{L}\s+\p{L}|\p{sc=Han}{4}/u;

export function watchSubmissions(relay: Relay): void {
  const { notices, lifetime } = relay;
  let field: Element | undefined;
  /** Calls that wait for the inference script. */
  let waiting: ((inference?: Inference) => void)[] | undefined;

  function whenLoaded(call: (inference?: Inference) => void): void {
    if (waiting) return void waiting.push(call);
    if (relay.inference) return call(relay.inference);
    waiting = [call];
    const flush = (): void => {
      waiting?.forEach((each) => each(relay.inference));
      waiting = undefined;
    };
    loadScripts('inference').then(flush, flush);
  }

  let submittedAt = -Infinity;
  const isDecoded = (): boolean => Boolean(notices.isDecoded) && !hasDoubt(notices);

  function submit(kind: Submission['kind'], from: Element, text: string, byEnter?: boolean): void {
    const isChat = isChatComposer(from, byEnter);
    if ((kind !== 'typed' && !isChat) || isDecoded() || !relay.isConnected()) return;
    const recorder = new Recorder(lifetime);
    for (const element of ancestorsOf(from)) recorder.watch(element.getRootNode());
    const oldButtons = new Map(buttonsNear(from).map((button) => [button, wordsOf(button)]));
    const submission = { kind, field: from, text, isChat, at: relay.now(), oldButtons, recorder };
    submittedAt = submission.at;
    whenLoaded((inference) => (inference ? inference.submit(submission) : recorder.stop()));
  }

  function onTyping(event: Event): void {
    const [target] = event.composedPath();
    if (target !== field && !isComposer(target)) return;
    field = target as Element;
    const { key, shiftKey, isComposing, repeat } = event as KeyboardEvent;
    const text = key === 'Enter' && !shiftKey && !isComposing && !repeat ? draftIn(field) : '';
    if (text.trim()) submit('typed', field, text, true);
  }

  function onClick(event: Event): void {
    const path = event.composedPath().filter((target) => target instanceof Element);
    const draft = field?.isConnected ? draftIn(field) : '';
    if (draft.trim() && path.some(isSendButton) && surroundingsOf(field!).some((each) => path.includes(each))) {
      // Some pages answer Enter by clicking their own send button. That is one prompt.
      if (!event.isTrusted && relay.now() - submittedAt < ECHO_MS) return;
      return submit('typed', field!, draft);
    }
    const pressed = path.find(isButton) ?? path.slice(0, 1).find((each) => getComputedStyle(each).cursor === 'pointer');
    if (!pressed || isDecoded() || pressed.closest('nav, aside, a[href]')) return;
    const [isRepeat, text] = [REPEAT.test(wordsOf(pressed)), pressed.textContent];
    const composer = (isRepeat || PHRASE.test(text)) && findComposer();
    if (composer) submit(isRepeat ? 'repeat' : 'suggestion', composer, isRepeat ? '' : text);
  }

  relay.onDecoded = (signal, at) => {
    if (relay.inference || waiting || mayFail(relay)) whenLoaded((inference) => inference?.hear(signal, at));
  };

  const options = { capture: true, passive: true, signal: lifetime };
  for (const name of ['keydown', 'input', 'paste']) addEventListener(name, onTyping, options);
  addEventListener('click', onClick, options);
}

/** A button whose label says that it sends, or a bare icon. */
function isSendButton(element: Element): boolean {
  return isButton(element) && (!labelOf(element).trim() || SEND.test(wordsOf(element)));
}
