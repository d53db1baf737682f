// The Claude Agent SDK's messages, which Claude Code writes as stream-json and keeps in its transcripts.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read } from '../../../decoding/table';
import type { Link, Protocol } from '../../protocol';
import { Turns } from '../turns';
import { carry, type Format, type Tell } from '../carrier';
import { Asks, isRequest, type Request } from './asks';
import { blocksOf, MESSAGES, type Message } from './messages';
import { subagentOf, Subagents } from './subagents';
import { isLastRecord, readRecord } from './transcript';

type Value = Loose<Message & Request & Record<'claude_code_version' | 'session_state' | 'total_cost_usd', unknown>>;

/** Evidence that an ordinary chat would not give. */
const isSurelyOurs = (value: Value): boolean =>
  ((value.message ?? value.event) !== undefined && ('parent_tool_use_id' in value || 'isSidechain' in value)) ||
  (value.type === 'system' && value.claude_code_version !== undefined) ||
  (value.type === 'result' && value.total_cost_usd !== undefined) ||
  (value.type === 'control_request' && /^(can_use_tool|interrupt|initialize)$/.test(value.request?.subtype ?? ''));

export const claudeCode: Protocol = {
  id: 'claude-code',
  name: 'Claude Code',
  patterns: { text: /claude_code_v|isSidechain/ },
  decoder(page) {
    const sessions = new Map<string, Turns>();
    const turnsOf = (id: string): Turns => sessions.get(id) ?? sessions.set(id, new Turns()).get(id)!;
    const asks = new Asks();
    const subagents = new Subagents();
    /** The sessions that are in a turn. */
    const busy = new Set<string>();
    /** When each session's back-off is over. Nothing is sent at that moment. */
    const retriesAt = new Map<string, number>();
    let isKnown = false;
    let latest = page.session;
    /** A prompt may name no session. It is kept here until a turn begins. */
    let prompted: string | undefined;

    function formatFor(link: Link, tell: Tell): Format<Value> {
      let own: string | undefined;
      /** A page that connects is told that a turn runs, and only by the next message in which session. */
      let isUnderWay = false;
      const current = (): string => own ?? latest;

      function* sent(value: Value): Iterable<Facts> {
        isKnown ||= value.type === 'control_request';
        const session = value.session_id || current();
        if (value.request?.subtype === 'interrupt') yield tell(session, say.STOP);
        if (value.type !== 'user' || !isKnown || busy.has(session)) return;
        prompted = session;
        yield tell(session, turnsOf(session).prompted());
      }

      /** What was told before a session had its id moves there. */
      function* learn(session: string, isTurn: boolean): Iterable<Facts> {
        if (prompted && (isTurn || prompted === page.session)) {
          if (prompted !== session) yield tell(prompted, say.rename(session));
          prompted = undefined;
        } else if (latest === page.session && session !== latest)
          yield [say.about({ session: latest }, say.WITHDRAW), tell(session, asks.move(latest, session))];
        own = latest = session;
      }

      function* received(value: Value, label: string | undefined, isOld: boolean): Iterable<Facts> {
        isKnown = true;
        if (isRequest(value, label)) return yield tell(...asks.read(value, label, current()));
        const { type, subtype, isSidechain, timestamp = value.written_at, session_state } = value;
        if (session_state) isUnderWay = session_state === 'running';
        if (session_state || type === 'control_request') return;
        // Some UIs leave the id out of all but a turn's result.
        const named = value.session_id || value.sessionId;
        const main = busy.has(page.session) ? page.session : named || current();
        const isTurn = subtype === 'init' || value.status === 'compacting';
        yield [learn(main, isTurn || type === 'result'), isUnderWay && tell(main, say.JOIN)];
        isUnderWay = false;

        const child = subagentOf(value);
        const session = child ?? main;
        const turns = turnsOf(session);
        yield subagents.read(value, main, tell);
        for (const block of blocksOf(value)) asks.note(block, session);
        const facts = read(MESSAGES, type, value, turns);
        const turn = isSidechain !== undefined && readRecord(value, turns, isOld);
        const [time, retryAt] = [Date.parse(timestamp ?? ''), retriesAt.get(session)];
        const isModels = type === 'stream_event' || type === 'assistant' || subtype === 'thinking_tokens';
        if (isModels && retriesAt.delete(session) && retryAt) yield tell(session, say.at(retryAt, say.WAITING));
        if (subtype === 'api_retry') retriesAt.set(session, time + value.retry_delay_ms!);
        yield tell(session, say.parent(child && main), say.at(time, facts, turn));

        if (isTurn || (isModels && !child)) busy.add(main);
        if (type !== 'result') return;
        for (const each of [busy, retriesAt]) each.delete(main);
        asks.forget(main);
        if (!turns.hasAgents) yield subagents.endAll(main, tell);
      }

      return {
        mark: /"type\\*": ?\\*"(system|assistant|user|result|stream_event|control_)|permission.?[rR]equest/,
        token: /"(text|thinking|input_json)_delta.*"session_id\\*":\\*"([\w-]+).*"parent_tool_use_id\\*":([^,}]+)/,
        isMessage: (value, label) =>
          (typeof value.type === 'string' && isSurelyOurs(value)) ||
          (isKnown && value.session_state && value.claude_code_version) ||
          (isKnown && isRequest(value, label)) ||
          (isKnown && value.type && (value.uuid ? value.session_id : value.type === 'user' && value.message?.role)),
        endsTurn: (value) => value.type === 'result' || (isLastRecord(value) && !value.isSidechain),
        sent,
        received: (value, { label, isOld }) => received(value, label, isOld),
        overheard(frame) {
          const answer = asks.answerIn(frame, link.url.pathname);
          return answer && tell(...answer);
        },
      };
    }

    return (link) => carry<Value>(link, (tell) => formatFor(link, tell));
  },
};
