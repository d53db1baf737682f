// The last resort, for a page that no other decoder knows. Most agents put the same few things on the wire in nearly the
// same words, and this reads those.
import { parseJson } from '../../../model/json';
import { COMMON } from '../../../model/signal';
import { about, LOST, RELEASE, type Facts } from '../../decoding/facts';
import type { Frame } from '../../framing/frame';
import { framingFor } from '../../framing/framer';
import { socketIo, type Packet } from '../../framing/socket-io';
import { isStreamType } from '../../network/connection';
import { isPost, type Closing, type Link, type Listener, type Protocol } from '../protocol';
import { eventOf, wordsOf, type WireEvent } from './events';
import { requestOf, STOP } from './requests';
import { Sessions, type Source } from './sessions';
import { tokenOf } from './tokens';

const SESSION_IN_ADDRESS =
  /(?:\/(?:session|thread|conversation|chat)s?\/|\/(?:agent|task)s?\/(?=[\da-f]{8}-)|[?&](?:session|thread|conversation|chat)(?:_?id)?=)(?=[\w:.-]*\d)([\w:.-]{6,})/i;
/** A list of what waits for the user, which a page fetches after a reload. */
const PENDING = / (pending )?(permission|approval|question)s?( pending)? $/;

/** An event source delivers only the events that are asked for by name. */
const EVENT_NAMES =
  `token delta text chunk reasoning thinking tool approval permission question status update event done
  end complete result error tool_call tool_use tool_start tool_result tool_end tool_complete permission_request
  permission_resolved approval_request approval_required approval_resolved text_delta thinking_delta reasoning_delta
  turn_start turn_end turn_complete run_started run_completed run_failed`.split(/\s+/);

const AGENT_WORDS = [
  /"tool_?([cC]all|[uU]se)_?[iI][dD]"/,
  /"tool[_.-]?([cC]all|[uU]se|[rR]esult|[eE]xecution|[aA]pproval|start)/,
  /"(text|thinking|reasoning|message|assistant)[_.-]?[dD]elta"/,
  /"role": ?"assistant"|"agent[_./-](start|end)"/,
];

export const common: Protocol = {
  id: COMMON,
  name: 'Common words',
  patterns: {
    text: new RegExp(AGENT_WORDS.map(({ source }) => source).join('|')),
    eventNames: EVENT_NAMES,
  },
  decoder(page) {
    let sessions: Sessions | undefined;
    return (link) => {
      // A decoder has no clock but a connection's age.
      sessions ??= new Sessions(page, () => link.age());
      return link.via === 'event' || link.via === 'datachannel' ? undefined : listen(link, sessions);
    };
  },
};

function listen(link: Link, sessions: Sessions): Listener {
  const { url, via } = link;
  const isRequest = via === 'fetch' || via === 'xhr';
  const path = isRequest && !url.searchParams.has('EIO') ? wordsOf(url.pathname) : '';
  const source: Source = { session: SESSION_IN_ADDRESS.exec(url.pathname + url.search)?.[1], told: new Set() };
  const isStop =
    link.method !== 'GET' && (STOP.test(path) || (link.method === 'DELETE' && / (run|turn)s? /.test(path)));
  /** Each of socket.io's polls is part of one. */
  let isStream = !path;
  if (!isRequest) source.named = new Set();

  function sent(event: WireEvent): Facts {
    const [facts, found] = sessions.sent(event, requestOf(event, path), source);
    if (path && found) [source.prompt, source.session] = [found, found.session];
    // A reply that fails before its first word is that run's.
    if (path && facts && found?.session) source.told.add(found.session);
    return [facts, sessions.viewed()];
  }

  const received = (event: WireEvent): Facts => [sessions.received(event, source), sessions.viewed()];
  const each = (factsOf: (session: string) => Facts): Facts =>
    [...source.told].map((session) => about({ session }, factsOf(session)));

  function closed(how: Closing): Facts {
    const { prompt } = source;
    if (!isStream) return undefined;
    const isUnheard = sessions.close(source);
    return each((session) => {
      const run = sessions.runOf(session);
      if (prompt && how === 'ended') return run.replied();
      if ((!run.isOpen && run.agents.size === 0) || (prompt && run.isAsking)) return undefined;
      return prompt && how === 'aborted' ? run.take({ is: 'end', ending: 'stopped' }) : isUnheard(session) && LOST;
    });
  }

  const eventIn = (packet: Packet): WireEvent =>
    eventOf(packet.data(), packet.type === 'ack' ? 'response' : packet.name);
  return (
    socketIo(link, {
      tokens: tokenOf,
      sent: (packet) => packet.type !== 'connect' && sent(eventIn(packet)),
      received: (packet) => packet.type === 'event' && received(eventIn(packet)),
      dropped: () => closed('failed'),
    }) ?? {
      // A body that the page has parsed would have to be written out again.
      get tokens() {
        return isStream ? tokenOf : undefined;
      },
      // A stop often has no body.
      opened: () => isStop && sent(eventOf({ type: 'stop' })),
      sent: (frame) =>
        (!isRequest || isPost(link)) && sent(eventOf(frame.json() ?? { text: frame.bytes ? '' : frame.text })),
      head({ type }) {
        if (!framingFor(type)) return RELEASE;
        isStream = isStreamType(type) || (source.prompt !== undefined && type.includes('text/plain'));
        if (isStream) source.named = new Set();
        source.isPicture = (!isStream && !source.prompt) || undefined;
        return sessions.viewed();
      },
      rejected: () => sessions.refused(source),
      received(frame) {
        const value = valueOf(frame);
        if (!source.isPicture) return received(eventOf(value, frame.text === '[DONE]' ? 'done' : frame.name));
        const list = link.method === 'GET' && PENDING.exec(path)?.[2];
        const items = (value as { data?: unknown } | undefined)?.data ?? value;
        return received(eventOf(list && Array.isArray(items) ? { [`pending_${list}`]: items } : value));
      },
      closed,
    }
  );
}

/** A hand-written server may send events as plain text. */
const valueOf = (frame: Frame): unknown =>
  frame.json() ?? parseJson(frame.text.replace(/^data: ?/, '')) ?? frame.text.slice(0, 20);
