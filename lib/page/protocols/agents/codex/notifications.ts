// What Codex's app server tells a client, and asks of it, about one thread.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, read, type Row, type Table } from '../../../decoding/table';
import type { Turns } from '../turns';
import { ITEMS, type Item } from './items';

interface Counts {
  totalTokens: number;
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  reasoningOutputTokens: number;
}

interface Turn {
  id: string;
  status: string;
  items: Item[];
  completedAt: number;
}

export interface Params {
  threadId: string;
  turnId: string;
  itemId: string;
  requestId: string | number;
  thread: { id: string; parentThreadId: string; model: string; modelProvider: string; turns: Turn[] };
  turn: Turn;
  item: Item;
  status: { activeFlags: string[] };
  tokenUsage: { total: Counts; last: Counts };
  willRetry: boolean;
  toModel: string;
  startedAtMs: number;
  completedAtMs: number;
}

/** What is remembered of a thread. */
export interface Thread {
  turns: Turns;
  parent?: string;
  /** Its turns are told to this page. Of other threads, only the status is. */
  isFollowed?: boolean;
}

type More = [thread: Thread, requestId: string];

/** Only a client interrupts a turn, though it may be another. */
const wordFor = (status?: string): string | undefined => (status === 'interrupted' ? 'stopped' : status);

const approval =
  (tool: string): Row<Params, More> =>
  ({ itemId }, _, id) =>
    say.ask(id, { call: itemId, tool });

export const NOTIFICATIONS: Table<Params, More> = {
  'thread/started': ({ thread }) => say.model(thread?.model),
  'turn/started': (_, { turns }) => turns.began(),
  'turn/completed': ({ turn }, { turns }) => turns.ended(wordFor(turn?.status)),
  'thread/closed': (_, { isFollowed }) => isFollowed && say.end(),
  'thread/status/changed'({ status }, { turns, isFollowed }) {
    const [flag] = status?.activeFlags ?? [];
    const asked = turns.needsUser(flag !== undefined, flag === 'waitingOnUserInput');
    return [asked, asked && !flag && !isFollowed && say.SET_ASIDE];
  },
  // Otherwise the turn's end follows.
  error: ({ willRetry }) => willRetry && say.retry(),

  'item/started': ({ item, startedAtMs }) => say.at(startedAtMs, read(ITEMS, item?.type, item, false)),
  'item/completed': ({ item, completedAtMs }) => say.at(completedAtMs, read(ITEMS, item?.type, item, true)),
  'item/agentMessage/delta': say.OUTPUT,
  'item/plan/delta': say.OUTPUT,
  'item/reasoning/*': say.REASONING,
  'item/commandExecution/outputDelta': say.ACTIVITY,
  'item/commandExecution/terminalInteraction': say.ACTIVITY,
  'item/fileChange/outputDelta': say.ACTIVITY,
  'item/fileChange/patchUpdated': say.ACTIVITY,
  'item/mcpToolCall/progress': say.ACTIVITY,

  'item/commandExecution/requestApproval': approval('exec_command'),
  'item/fileChange/requestApproval': approval('apply_patch'),
  'item/permissions/requestApproval': (_, __, id) => say.ask(id, { tool: 'request_permissions' }),
  'item/tool/requestUserInput': (_, __, id) => say.ask(id, { question: true }),
  'mcpServer/elicitation/request': (_, __, id) => say.ask(id, { fromTool: true }),
  // The answer may have been another client's. If it was a refusal, the item says so next.
  'serverRequest/resolved': ({ requestId }) => say.answer(`${requestId}`, 'granted'),

  'model/rerouted': ({ toModel }) => say.model(toModel),
  // A report is repeated after a compaction, and to each new client. The thread's total tells which one it is.
  'thread/tokenUsage/updated': ({ tokenUsage: { total, last = {} } = {} }) =>
    say.usage('request', {
      id: `${total?.totalTokens}`,
      input: last.inputTokens,
      cached: last.cachedInputTokens,
      output: last.outputTokens,
      reasoning: last.reasoningOutputTokens,
    }),

  ...ignored(`turn/diff/updated turn/plan/updated turn/moderationMetadata item/autoApprovalReview/* item/tool/call
    thread/* hook/* model/* mcpServer/*`),
};

/** The latest turn of a thread that is resumed. If it is open, the server then asks again what it had asked. */
export function lastTurnOf({ thread }: Loose<Params>): Facts {
  const { id: run, status, items = [], completedAt } = thread?.turns?.at(-1) ?? {};
  const steps = items.map((item) => [
    say.at(item.startedAtMs, read(ITEMS, item.type, item, false)),
    item.status !== 'inProgress' && say.at(item.completedAtMs, read(ITEMS, item.type, item, true)),
  ]);
  const isOpen = status === 'inProgress';
  const end = !isOpen && say.at(completedAt && completedAt * 1000, say.end(wordFor(status)));
  return !!run && say.about({ run }, isOpen && say.JOIN, say.about({ replayed: true }, steps, end));
}
