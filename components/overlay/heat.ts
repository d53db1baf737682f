import { isWait } from '../../lib/model/state';
import type { Snapshot } from './snapshot';

/**
 * The style that sets the heat's colour. It steps with the clock: a CSS animation, even of opacity alone, would add
 * work to every frame that the page draws.
 */
export function heatStyle({ status: { state, since }, now, settings }: Snapshot): { '--heat'?: string } {
  const share = (now - (since ?? now)) / (1000 * settings.fullHeatSeconds);
  return isWait(state) ? { '--heat': Math.min(1, share).toFixed(2) } : {};
}
