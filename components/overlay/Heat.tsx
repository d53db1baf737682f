import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isWait } from '../../lib/model/state';
import type { Snapshot } from './snapshot';

const MOST_DRIFT_MS = 120;

/** CSS raises the heat. This only sets its clock right: at a new wait, after sleep, and where motion is reduced. */
export function Heat({
  snapshot: { status, now, settings },
  isSolid,
}: {
  snapshot: Snapshot;
  isSolid?: boolean;
}): JSX.Element {
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!isWait(status.state)) return;
    for (const animation of element.current!.getAnimations({ subtree: true })) {
      if (!(animation instanceof CSSAnimation)) continue;
      const waited = Math.min(now - (status.since ?? now), Number(animation.effect!.getComputedTiming().endTime));
      if (Math.abs(Number(animation.currentTime) - waited) > MOST_DRIFT_MS) animation.currentTime = waited;
    }
  });
  return (
    <span ref={element} class={isSolid ? 'heat solid' : 'heat'} style={{ '--full': `${settings.fullHeatSeconds}s` }}>
      <i />
      <i />
      <i />
      <i />
    </span>
  );
}
