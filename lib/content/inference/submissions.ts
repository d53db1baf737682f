// The part of inference that every page loads. It only listens, until the user sends something from a text field.
import { loadScripts } from '../../messaging/load';
import type { Relay } from '../relay';
import { ancestorsOf } from '../placement/dom';
import { draftIn, isComposer, stopsNear, surroundingsOf } from './composer';
import { isButton, labelOf, markupOf } from './markup';
import { Mutations } from './mutations';

/** What may have been a prompt. Its text is kept only to tell the page's copy of it from a reply. */
export interface Submission {
  field: Element;
  text: string;
  at: number;
  /** Stop buttons that were there before, and so are something else's. */
  oldStops: Element[];
  /** All that has changed since. Whoever takes the submission must stop it. */
  mutations: Mutations;
}

const SEND = / (send|submit|ask|run|go|generate) |发送|提交/;

export function watchSubmissions(relay: Relay): void {
  let field: Element | undefined;

  async function submit(from: Element): Promise<void> {
    const text = draftIn(from);
    if (!text.trim() || relay.decoded.aborted || !relay.isConnected()) return;
    const mutations = new Mutations();
    for (const root of new Set(ancestorsOf(from).map((element) => element.getRootNode()))) mutations.watch(root);
    const submission = { field: from, text, at: relay.now(), oldStops: [...stopsNear(from)], mutations };
    if (!relay.infer) await loadScripts('inference').catch(() => {});
    if (relay.infer) relay.infer(submission);
    else mutations.stop();
  }

  function onTyping(event: Event): void {
    const [target] = event.composedPath();
    if (target !== field && !isComposer(target)) return;
    field = target as Element;
    const { key, shiftKey, isComposing, repeat } = event as KeyboardEvent;
    if (key === 'Enter' && !shiftKey && !isComposing && !repeat) void submit(field);
  }

  function onClick(event: Event): void {
    if (!field?.isConnected) return;
    const path = event.composedPath().filter((target) => target instanceof Element);
    const isNear = surroundingsOf(field).some((element) => path.includes(element));
    if (isNear && path.some(isSendButton)) void submit(field);
  }

  const options = { capture: true, passive: true, signal: AbortSignal.any([relay.lifetime, relay.decoded]) };
  for (const name of ['keydown', 'input', 'paste']) addEventListener(name, onTyping, options);
  addEventListener('click', onClick, options);
}

/** One that says so, or a bare icon. */
function isSendButton(element: Element): boolean {
  if (!isButton(element)) return false;
  const label = labelOf(element);
  return !label.trim() || SEND.test(label + markupOf(element));
}
