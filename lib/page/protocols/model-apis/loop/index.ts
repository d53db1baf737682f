// What the model APIs share. The page runs the tool loop, so one run is a chain of requests that only their contents link.
import type { Descriptor } from '../../../../model/descriptor';
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import type { Reply } from './reply';
import { summaryOf, type ModelRequest } from './request';
import { Threads } from './threads';

export type Reader = (frame: Frame) => Facts;

export interface ModelApi<Body> extends Pick<Listener, 'tokens'> {
  path: RegExp;
  /** Whether a request to `path` is surely of this API. Any other is known by its response's first frame. */
  isOwn(body: Loose<Body>, link: Link): unknown;
  /** The `type` of a request on a socket, if the API has one. */
  socketRequest?: string;
  /** Matches the first frame of a response. */
  signature: RegExp;
  request(body: Loose<Body>, link: Link): ModelRequest;
  reader(reply: Reply): Reader;
}

export function modelApi<Body>(descriptor: Descriptor, api: ModelApi<Body>): Protocol {
  return {
    ...descriptor,
    decoder(page) {
      const threads = new Threads(`${page.session}-${descriptor.id}`);
      let socketReplies = 0;
      return (link) => {
        const polled = threads.polled(link.url);
        if (polled) return overPoll(api, link, polled);
        if (isPost(link)) return overHttp(api, link, threads);
        const isSocket = link.via === 'websocket' && api.socketRequest && api.path.test(link.url.pathname);
        return isSocket ? overSocket(api, link, threads, () => `s${socketReplies++}`) : undefined;
      };
    },
  };
}

function overHttp<Body>(api: ModelApi<Body>, link: Link, threads: Threads): Listener {
  const isAtPath = api.path.test(link.url.pathname);
  let body: Frame | undefined;
  let reply: Reply | undefined;
  let read: Reader | undefined;
  /** Undefined until the response's head. */
  let isStream: boolean | undefined;
  /** Undefined until its first frame. */
  let isForeign: boolean | undefined;

  function begin(request: ModelRequest): Facts {
    const joined = threads.join(link, summaryOf(request), body?.text ?? '');
    if (!joined) return [say.CLAIM, say.RELEASE];
    read = api.reader((reply = joined.reply));
    return [joined.withdrawal, say.reply(reply.session), joined.facts];
  }

  return {
    tokens: api.tokens,
    sent(frame) {
      body = frame;
      const request = isAtPath && frame.json<Body>();
      return request && Boolean(api.isOwn(request, link)) && begin(api.request(request, link));
    },
    rejected: (head) => reply?.refused(body?.text ?? '', head),
    head({ type }) {
      isStream = /event-stream|ndjson/.test(type);
      return !isStream && !isAtPath && say.RELEASE;
    },
    *received(frame): Iterable<Facts> {
      const isError = frame.name === 'error' || /^\{\s*"(error"|type": ?"error")/.test(frame.text);
      if (isForeign !== false) isForeign = !api.signature.test(frame.text) && !(reply && isError);
      if (!reply && isForeign) return yield say.RELEASE;
      if (!reply)
        yield begin({ ...api.request(body?.json<Body>() ?? ({} as Loose<Body>), link), isStreamed: isStream });
      yield isError ? reply?.finish('error') : read?.(frame);
    },
    closed(how) {
      if (isStream === undefined && how === 'failed') return reply?.refused(body?.text ?? '');
      return reply && [reply.closed(), isForeign && how === 'ended' && say.WITHDRAW];
    },
  };
}

/** The page asks again for a response that goes on at the server, or cancels it. */
function overPoll<Body>(api: ModelApi<Body>, link: Link, reply: Reply): Listener {
  return {
    tokens: api.tokens,
    head: () => [say.rejoin(reply.session), say.RESUME, link.url.pathname.endsWith('/cancel') && say.STOP],
    received: api.reader(reply),
  };
}

/** A socket carries one response at a time. */
function overSocket<Body>(api: ModelApi<Body>, link: Link, threads: Threads, nextId: () => string): Listener {
  let latest: { reply: Reply; id: string; read: Reader } | undefined;
  return {
    tokens: api.tokens,
    sent(frame) {
      if (frame.json<{ type: string }>()?.type !== api.socketRequest) return undefined;
      const request = summaryOf({ ...api.request(frame.json<Body>()!, link), isStreamed: true });
      const { reply, facts, withdrawal } = threads.join(link, request, frame.text) ?? {};
      latest = reply && { reply, id: nextId(), read: api.reader(reply) };
      return latest ? [withdrawal, say.feed(latest.reply.session), say.about({ reply: latest.id }, facts)] : say.CLAIM;
    },
    received: (frame) => latest && say.about({ reply: latest.id }, latest.read(frame)),
    closed: () => latest?.reply.closed(),
  };
}
