import type { Change } from '../../model/fold/tracker';
import type { Notices } from '../../model/presence';
import { INFERRED, showsWork } from '../../model/signal';

/** Notes that inference had to show what the decoder that recognised the page did not. */
export function noteInferred(notices: Notices, { signal }: Change): void {
  if (notices.protocol && (signal.protocol === INFERRED ? showsWork(signal) : signal.inferred))
    notices.isInferred = true;
}
