import { WAIT_MS } from '../../../../model/fold/endings';
import { isPageRequest, type RequestSummary } from './request';

/** A series of runs on a page. Model APIs name no session, so a page has one, and more only while runs overlap. */
export interface Thread {
  session: string;
  request: RequestSummary;
  /** `open`: a request is out. `paused`: the page has calls to run. `refused`: it may send the request again. */
  stage: 'open' | 'paused' | 'refused' | 'over';
  /** Milliseconds since the stage began. */
  age(): number;
  /** What the page was left to answer. */
  calls: string[];
  attempt: number;
  /** The id of a response that goes on at the server. */
  job?: string;
  /** The refused request's body, and how long a retry may take to come. */
  refusal?: { body: string; forMs: number };
}

/** How soon before or after a run a page asks for its title. */
const BESIDE_MS = 3000;

const isPaused = ({ stage, age }: Thread): boolean => stage === 'paused' && age() < WAIT_MS.continues;
const isRefused = ({ stage, age, refusal }: Thread): boolean => stage === 'refused' && age() < refusal!.forMs;

export function retried(threads: Thread[], body: string): Thread | undefined {
  return threads.find((thread) => isRefused(thread) && thread.refusal?.body === body);
}

/** The run that a request goes on with: by the ids of its calls, or else by how the conversation opened. */
export function continued(threads: Thread[], { results, endsWithUser, opening }: RequestSummary): Thread | undefined {
  const paused = threads.filter(({ stage }) => stage === 'paused');
  const byId = paused.find(({ calls }) => results.some(({ call }) => call && calls.includes(call)));
  return byId ?? (endsWithUser ? undefined : paused.find(({ request }) => request.opening === opening));
}

export function isSideRequest(threads: Thread[], request: RequestSummary): boolean {
  // A page's tool may use a model itself.
  const isForTool = (thread: Thread): boolean => isPaused(thread) && thread.request.opening !== request.opening;
  if (!request.tools && threads.some(isForTool)) return true;
  const beside = threads.filter(({ stage, age }) => stage === 'open' || age() < BESIDE_MS);
  return isPageRequest(
    request,
    beside.map((thread) => thread.request),
  );
}

/** A title that was asked for just before its run looked like a run, until this request came. */
export function mistaken(threads: Thread[], request: RequestSummary): Thread | undefined {
  return threads.find(
    ({ stage, age, request: earlier }) =>
      stage === 'open' && age() < BESIDE_MS && earlier.results.length === 0 && isPageRequest(earlier, [request]),
  );
}

/** The thread for a new prompt: the one that its conversation was in, or any that is free. */
export function vacant(threads: Thread[], { opening, length }: RequestSummary): Thread | undefined {
  return (
    threads.find(
      ({ request, stage }) => request.opening === opening && (stage !== 'open' || request.length < length),
    ) ?? threads.find((thread) => thread.stage !== 'open' && !isPaused(thread))
  );
}
