// A transcript has the same messages as the SDK, but none for a turn's start or its end.
import type { Loose } from '../../../../model/json';
import type { Facts } from '../../../decoding/facts';
import type { Turns } from '../turns';
import { blocksOf, usageOf, type Message } from './messages';

/** Each block of a reply is a record, and may have the whole reply's reason for stopping. */
export const isLastRecord = (record: Loose<Message>): boolean =>
  record.isSidechain !== undefined &&
  !/^(tool_use|pause_turn|max_tokens|)$/.test(record.message?.stop_reason ?? '') &&
  blocksOf(record).some(({ type }) => type === 'text');

/** What a record says of its turn. An old prompt begins nothing, since a page may only be showing a log. */
export function* readRecord(record: Loose<Message>, turns: Turns, isOld: boolean): Iterable<Facts> {
  const { type, uuid, message, isMeta, isCompactSummary, isApiErrorMessage } = record;
  if (message?.stop_reason) yield usageOf(message.id, message.usage);
  if (isLastRecord(record))
    yield turns.ended(isApiErrorMessage || message?.stop_reason === 'refusal' ? 'failed' : 'completed');

  const [{ type: kind, text = '' } = {}] = blocksOf(record);
  if (type !== 'user' || kind === 'tool_result' || isMeta || isCompactSummary) return;
  if (text.startsWith('[Request interrupted')) return yield turns.ended('stopped');
  // The model does not answer a command that Claude Code runs itself.
  if (isOld || /^<(command-name|local-command|bash-)/.test(text)) return;
  const reporter = /^<task-notification>\s*<task-id>([^<]+)/.exec(text)?.[1];
  // Its report begins this very turn, so the run does not end by it.
  if (reporter) turns.agentEnded(reporter);
  yield turns.began(uuid);
}
