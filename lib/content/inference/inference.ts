// Takes a page's submissions and its decoders' signals, and follows one run at a time.
import { hasDoubt } from '../../model/presence';
import type { Relay } from '../relay';
import { findComposer } from './composer';
import { Follower, type Decoded } from './follow';
import { Recorder } from './recorder';
import { mayFail, type Inference, type Submission } from './submissions';
import { Teller } from './teller';

export function createInference(relay: Relay): Inference {
  const { notices } = relay;
  const decoded: Decoded = {};
  let current: Follower | undefined;

  function submit(submission: Submission): void {
    if (current?.absorbs(submission) || relay.lifetime.aborted) return submission.recorder.stop();
    current?.finish();
    current?.teller.flush(Infinity);
    current = new Follower(submission, relay, decoded, new Teller(relay));
  }

  /** Follows a run that no submission was seen for, or that was left to a decoder which has since met trouble. */
  function join(): void {
    const recorder = new Recorder(relay.lifetime);
    recorder.watch(document);
    submit({ kind: 'decoded', field: findComposer(), text: '', at: relay.now(), oldButtons: new Map(), recorder });
  }

  return {
    submit,
    hear(signal, at) {
      const { type, session, replayed } = signal ?? {};
      if (type === 'prompt' || (type === 'start' && !decoded.run)) decoded.run = { session, at };
      else if (signal && decoded.run && decoded.run.session === session) {
        decoded.run.isHeard ||= !replayed && type !== 'view' && type !== 'info';
        // A reply that was not understood may close long before its run ends.
        if (type === 'end' || (type === 'close' && notices.isDecoded)) decoded.run = undefined;
      }

      if (current?.isOver === false) {
        if (!notices.isDecoded || hasDoubt(notices) || (notices.isInferred && current.teller.hasToldStep)) return;
        current.cancel();
        current.teller.withdraw();
      } else if (decoded.run && mayFail(relay) && document.body) join();
    },
  };
}
