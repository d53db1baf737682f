// Takes a page's submissions and its decoders' signals, and follows one run at a time.
import type { Relay } from '../relay';
import { findComposer } from './composer';
import { Decoded, hasDoubt, type DecodedRun } from './decoded';
import { Fallback } from './fallback';
import { Follower } from './follow';
import { Recorder } from './recorder';
import type { Inference, Submission } from './submissions';

export function createInference(relay: Relay): Inference {
  const decoded = new Decoded();
  /** The decoded runs that have been followed to their end, or given up on. */
  const followed = new WeakSet<DecodedRun>();
  let current: Follower | undefined;

  function submit(submission: Submission): void {
    if (current?.absorbs(submission) || relay.lifetime.aborted) return submission.recorder.stop();
    current?.finish();
    current?.fallback.close();
    current = new Follower(submission, relay, decoded, new Fallback(relay, decoded));
  }

  /** Follows a run that no submission was seen for, or that was left to a decoder which has since met trouble. */
  function join(run: DecodedRun): void {
    followed.add(run);
    const recorder = new Recorder(relay.lifetime);
    recorder.watch(document);
    submit({ kind: 'decoded', field: findComposer(), text: '', at: relay.now(), oldButtons: new Map(), recorder });
  }

  return {
    submit,
    hear(signal, at) {
      if (signal && current?.fallback.withholds(signal, at)) return true;
      if (signal) decoded.hear(signal, at);
      current?.fallback.update(at);
      const { run, topics } = decoded;
      if (current && !current.isOver) {
        if (current.fallback.isNeedless) {
          current.cancel();
          current.fallback.giveWay();
          if (run) followed.delete(run);
        } else if (run) followed.add(run);
      }
      const mayFail = hasDoubt(relay.notices) || (relay.isLate && topics.size === 0);
      if (run && mayFail && !followed.has(run) && (current?.isOver ?? true) && document.body) join(run);
      return false;
    },
  };
}
