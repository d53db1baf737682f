// The user's own words for a tool.
import { DEFAULT_WAIT_DELAY_SECONDS, toolSettings, type Settings } from '../../storage/settings';
import type { Card } from './cards';

/** A card's wait or error message, and the time from which it shows. */
export function messageOf(settings: Settings, { tool, state, since }: Card): { text: string; at: number } | undefined {
  const { waitMessage, errorMessage, waitDelaySeconds = DEFAULT_WAIT_DELAY_SECONDS } = toolSettings(settings, tool);
  const text = (state === 'running' ? waitMessage : state === 'failed' ? errorMessage : undefined)?.trim();
  return text ? { text, at: state === 'running' ? since + waitDelaySeconds * 1000 : since } : undefined;
}
