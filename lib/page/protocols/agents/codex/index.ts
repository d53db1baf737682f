// Codex's app-server protocol, which is JSON-RPC. `codex app-server generate-ts` writes its types.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read } from '../../../decoding/table';
import type { Protocol } from '../../protocol';
import { Turns } from '../turns';
import { carry, type Tell } from '../carrier';
import { spawnedBy } from './items';
import { NOTIFICATIONS, lastTurnOf, type Params, type Thread } from './notifications';

/** A request, a notification or an error; or the result of starting or resuming a thread. */
type Message = Loose<{ id: string | number; method: string; params: Params; error: object; model: string } & Params>;

const METHOD = /^((thread|turn|item|serverRequest|hook|model|mcpServer)\/|error$)/;
const PROMPTS = ['turn/start', 'thread/compact/start'];

export const codex: Protocol = {
  id: 'codex',
  name: 'Codex',
  patterns: { text: /"turn(Id|\/start)/ },
  decoder() {
    const threads = new Map<string, Thread>();
    const threadOf = (id: string): Thread => threads.get(id) ?? threads.set(id, { turns: new Turns() }).get(id)!;
    /** The thread of the latest prompt, by its request's id. */
    let prompt: { id: unknown; session: string } | undefined;

    function isMessage({ id, method, params, error, thread, model }: Message): unknown {
      if (!method) return (error && id !== undefined && id === prompt?.id) || (thread?.modelProvider && model);
      if (!METHOD.test(method) || !params) return false;
      // An ordinary app has threads too.
      const isCodex = threads.size > 0 || method.startsWith('turn/') || params.turnId || params.status?.activeFlags;
      return (isCodex && params.threadId) || params.thread?.modelProvider;
    }

    function* received(message: Message, tell: Tell): Iterable<Facts> {
      const { id, method, params = message } = message;
      const session = params.threadId ?? params.thread?.id;
      if (!session) return yield tell(prompt!.session, say.REFUSED);
      const thread = threadOf(session);
      const run = params.turnId ?? params.turn?.id;
      thread.parent ??= params.thread?.parentThreadId ?? undefined;
      thread.isFollowed ||= !method || run !== undefined;
      if (!method) return yield tell(session, say.VIEW, say.model(message.model), lastTurnOf(params));

      for (const child of spawnedBy(params.item)) threadOf(child).parent ??= session;
      const facts = read(NOTIFICATIONS, method, params, thread, `${id}`);
      yield tell(session, say.parent(thread.parent), say.about({ run }, facts));
      if (!thread.parent) return;
      const { turns } = threadOf(thread.parent);
      if (method === 'turn/started') turns.agentBegan(session);
      if (method === 'turn/completed' || method === 'thread/closed')
        yield tell(thread.parent, turns.agentEnded(session));
    }

    function sent({ id, method = '', params: { threadId: session } = {} }: Message, tell: Tell): Facts {
      if (session && method === 'turn/interrupt') return tell(session, say.STOP);
      if (!session || !PROMPTS.includes(method)) return undefined;
      prompt = { id, session };
      threadOf(session).isFollowed = true;
      return tell(session, threadOf(session).turns.prompted());
    }

    return (link) =>
      carry<Message>(link, (tell) => ({
        mark: /"(method|modelProvider)\\*":/,
        token: /"item\/(agentMessage|reasoning)\/\w*[dD]elta.*?"threadId\\*": ?\\*"([\w-]+)/,
        isMessage,
        endsTurn: ({ method }) => method === 'turn/completed',
        sent: (message) => sent(message, tell),
        received: (message) => received(message, tell),
      }));
  },
};
