// The Agent2Agent protocol, 1.0 and 0.3, as JSON-RPC or REST: https://a2a-protocol.org/latest/specification/
// A context is a session, and a task is a run. It has no words for tools, reasoning, models or tokens.
import type { Loose } from '../../../../model/json';
import { LIMITS } from '../../../../model/limits';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { eventOf, isAsking, isUnderWay, readEvent, UNFINISHED, type Event, type Message } from './events';

interface Request {
  jsonrpc: string;
  method: string;
  params: { id: string; message: Message };
  message: Message;
}

/** The latest state of each task. A request may name a task and not its context. */
type Tasks = Map<string | undefined, { session: string; state?: string }>;

const SEND = /^(Send(Streaming)?Message|message\/(send|stream))$/;
const ABOUT_TASK = /^((Get|Cancel|SubscribeTo)Task|tasks\/(get|cancel|resubscribe))$/;
const SEND_PATH = /\/message:(send|stream)$/;
const TASK_PATH = /\/tasks\/([^/:]+)(?::(cancel|subscribe))?$/;

export const a2a: Protocol = {
  id: 'a2a',
  name: 'A2A',
  patterns: { path: /:(send|subscribe)$/, text: /"(SendMessage|message\/send)"/ },
  decoder(page) {
    const tasks: Tasks = new Map();
    return (link) => {
      const [, task, action = 'get'] = TASK_PATH.exec(link.url.pathname) ?? [];
      const isRequest = link.via === 'fetch' || link.via === 'xhr';
      if (task && isRequest) return aboutTask(decodeURIComponent(task), action, tasks);
      return isPost(link) ? byBody(link, page.session, tasks) : undefined;
    };
  },
};

/** JSON-RPC has one address for everything. */
function byBody(link: Link, pageSession: string, tasks: Tasks): Listener {
  let own: Listener | undefined;
  return {
    sent(frame) {
      const { jsonrpc, method = '', params, message = params?.message } = frame.json<Request>() ?? {};
      const isSend = jsonrpc ? SEND.test(method) : SEND_PATH.test(link.url.pathname);
      if (isSend && message?.messageId && Array.isArray(message.parts ?? message.content))
        own = send(message, pageSession, tasks);
      else if (jsonrpc && params?.id && ABOUT_TASK.test(method)) own = aboutTask(params.id, method, tasks);
      return own ? own.opened?.() : say.RELEASE;
    },
    head: (head) => (own ? own.head?.(head) : say.RELEASE),
    received: (frame) => own?.received?.(frame),
    closed: (how) => own?.closed?.(how),
  };
}

/** Nothing, if the frame is an error. */
function eventIn(frame: Frame): Event | undefined {
  const body = frame.json<{ result: object; error: object }>() ?? {};
  return body.error || frame.name === 'error' ? undefined : eventOf(body.result ?? body);
}

function follow(event: Event, session: string, tasks: Tasks): Facts {
  const { kind, task, state } = event;
  const before = tasks.get(task)?.state;
  const now = kind === 'artifactUpdate' ? 'TASK_STATE_WORKING' : state;
  if (task && kind !== 'message') tasks.set(task, { session, state: now });
  if (tasks.size > LIMITS.runIds) tasks.delete(tasks.keys().next().value);
  // A sign-in is done elsewhere, and another tab may have answered.
  const isAnswered = isAsking(before) && now !== before;
  return say.about({ session, run: task }, isAnswered && say.answer(undefined, 'answered'), readEvent(event));
}

function send({ contextId, taskId }: Loose<Message>, pageSession: string, tasks: Tasks): Listener {
  const known = tasks.get(taskId);
  let session = contextId || known?.session || pageSession;
  // Many pages answer a question in its context, and leave its task out.
  const asker = known ?? [...tasks.values()].findLast((task) => task.session === session);
  const goesOn = known ? isAsking(known.state) || isUnderWay(known.state) : !!taskId || isAsking(asker?.state);
  let isStream = false;
  let isFirst = true;
  /** The stream of an answer may begin with the task as it was. It asks again only if nothing follows. */
  let held: Event | undefined;

  return {
    opened() {
      if (!goesOn) return [say.reply(session), say.PROMPT];
      if (asker) asker.state = 'TASK_STATE_WORKING';
      return [
        say.reply(session),
        say.about({ run: taskId || undefined }, say.RESUME, say.answer(undefined, 'answered')),
      ];
    },
    head: ({ type }) => void (isStream = type.includes('event-stream')),
    *received(frame): Iterable<Facts> {
      const event = eventIn(frame);
      held = isFirst && goesOn && isStream && event?.kind === 'task' && isAsking(event.state) ? event : undefined;
      isFirst = false;
      if (!event) return yield say.end('error');
      if (event.session && event.session !== session && !contextId) yield say.rename((session = event.session));
      if (!held) yield [follow(event, session, tasks), !isStream && isUnderWay(event.state) && UNFINISHED];
    },
    closed: (how) => how === 'ended' && held && follow(held, session, tasks),
  };
}

/** Any app may have such an address, so only a task with a context and a state shows that this is A2A. */
function aboutTask(id: string, action: string, tasks: Tasks): Listener {
  const isRejoin = /subscribe/i.test(action);
  let session: string | undefined;
  return {
    opened: () =>
      /cancel/i.test(action) && tasks.has(id) && say.about({ session: tasks.get(id)!.session, run: id }, say.STOP),
    *received(frame): Iterable<Facts> {
      const event = eventIn(frame);
      if (!event) return;
      const isOpen = isUnderWay(event.state) || isAsking(event.state);
      if (session === undefined) {
        if (event.task !== id || !event.session || !(isOpen || tasks.has(id))) return yield say.RELEASE;
        session = tasks.get(id)?.session ?? event.session;
        yield isRejoin ? say.rejoin(session) : say.speaksOf(session);
        if (isRejoin || !tasks.has(id)) yield [say.VIEW, say.about({ run: id }, say.JOIN)];
      }
      yield say.about({ snapshot: event.kind === 'task' || undefined }, follow(event, session, tasks));
      if (!isRejoin && isUnderWay(event.state)) yield say.about({ run: id }, UNFINISHED);
    },
  };
}
