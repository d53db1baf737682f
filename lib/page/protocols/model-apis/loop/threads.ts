// Model APIs name no session, so a page has one, and more only while runs overlap. Each is known by its latest reply.
import { WAIT_MS } from '../../../../model/fold/endings';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Link } from '../../protocol';
import { Reply } from './reply';
import { answers, isPageRequest, type RequestSummary } from './request';

const MOST_THREADS = 20;
/** How soon before or after a run a page asks for its title. */
const BESIDE_MS = 3000;

interface Joined {
  reply: Reply;
  /** What the request says, as its reply's facts. */
  facts: Facts;
  /** Comes before those, and is about the run whose place it takes. */
  withdrawal?: Facts;
}

export class Threads {
  readonly #replies: Reply[] = [];

  constructor(private readonly firstSession: string) {}

  /** The response that this address asks for again, or cancels. */
  polled({ pathname }: URL): Reply | undefined {
    return this.#replies.find(({ job }) => job && pathname.replace(/\/cancel$/, '').endsWith(`/${job}`));
  }

  /** Finds a request its place among the page's runs. It has none if the page made it for its own ends. */
  join(link: Link, request: RequestSummary, body: string): Joined | undefined {
    const replies = this.#replies;
    const place = (earlier: Reply | undefined, facts: Facts, attempt?: number): Joined => {
      const session = earlier?.session ?? this.firstSession + (replies.length > 0 ? `-${replies.length + 1}` : '');
      const reply = new Reply(session, request, link, attempt);
      replies[earlier ? replies.indexOf(earlier) : replies.length] = reply;
      return { reply, facts: [facts, say.model(request.model)] };
    };

    const again = replies.find(({ refusal, age }) => refusal?.body === body && age < refusal.waitMs);
    if (again) return place(again, [say.retry(again.attempt + 1), say.WAITING], again.attempt + 1);
    const before = this.#continued(request);
    if (before)
      return place(before, [
        say.RESUME,
        replies.length > 1 && say.VIEW,
        answers(before.calls, request.results),
        say.WAITING,
      ]);
    if (request.results.length === 0 && this.#isSideRequest(request)) return undefined;
    const wrong = this.#mistaken(request);
    const earlier = wrong ?? this.#vacant(request);
    if (!earlier && replies.length >= MOST_THREADS) return undefined;
    const prompt = say.about({ agoMs: link.via === 'websocket' ? 0 : link.age() }, say.PROMPT);
    return { ...place(earlier, prompt), withdrawal: wrong && say.about({ session: wrong.session }, say.WITHDRAW) };
  }

  /** The run that a request goes on with: by the ids of its calls, or else by how the conversation opened. */
  #continued({ results, endsWithUser, opening }: RequestSummary): Reply | undefined {
    const left = this.#replies.filter(({ stage, calls }) => stage === 'paused' || (!endsWithUser && calls.length > 0));
    const byId = left.find(({ calls }) => results.some(({ call }) => call && calls.includes(call)));
    return byId ?? (endsWithUser ? undefined : left.find(({ request }) => request.opening === opening));
  }

  #isSideRequest(request: RequestSummary): boolean {
    // A page's tool may use a model itself. A page may also drop its calls, so this does not hold for long.
    const isForTool = ({ stage, age, request: { opening } }: Reply): boolean =>
      stage === 'paused' && age < WAIT_MS.continues && opening !== request.opening;
    if (!request.tools?.length && this.#replies.some(isForTool)) return true;
    const beside = this.#replies.flatMap((each) => (each.stage === 'open' || each.age < BESIDE_MS ? each.request : []));
    return isPageRequest(request, beside);
  }

  /** A title that was asked for just before its run looked like a run, until this request came. */
  #mistaken(request: RequestSummary): Reply | undefined {
    return this.#replies.find(
      ({ stage, age, request: earlier }) =>
        stage === 'open' && age < BESIDE_MS && earlier.results.length === 0 && isPageRequest(earlier, [request]),
    );
  }

  /** The thread for a new prompt: the one that its conversation was in, or any that is free. */
  #vacant({ opening, length }: RequestSummary): Reply | undefined {
    const replies = this.#replies;
    const heldMs = replies.length < MOST_THREADS ? WAIT_MS.results : 0;
    return (
      replies.find(
        ({ request, stage }) => request.opening === opening && (stage !== 'open' || request.length < length),
      ) ?? replies.find(({ stage, age }) => (stage === 'paused' ? age >= heldMs : stage !== 'open'))
    );
  }
}
