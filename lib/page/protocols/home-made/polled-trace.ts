// An agent that never streams. Its finished reply, to the prompt or to a poll after it, lists the tools that it ran.
import { keptTitle } from '../../../model/names';
import { isPost, type Link, type Protocol, type RunWriter } from '../protocol';
import { FAILED, field, msOf, resultOf, sessionOf, toolOf, word, type Fields } from './fields';

/** A POST, which may turn out to have been a prompt. */
interface Post {
  link: Link;
  session?: string;
  /** The id that its answer gave, which polls have in their address. */
  job?: string;
  isShown?: boolean;
}

const UNFINISHED = /^(pending|queued|running|processing|working|thinking|started|in.?progress)$/i;
const REMEMBERED_POSTS = 8;

export const polledTrace: Protocol = {
  id: 'polled-trace',
  name: 'Polling agent',
  patterns: { text: /"trace":/ },
  watch(pageSession) {
    let posts: Post[] = [];
    /** Nothing marks the first prompt as one. Once its reply has, later prompts show while they wait. */
    let promptPath: string | undefined;
    let isPolled = false;

    return (link) => {
      const isPoll = link.method === 'GET' && (link.via === 'fetch' || link.via === 'xhr') && posts.length > 0;
      if (!isPoll && !isPost(link)) return undefined;
      const polled = posts.findLast(({ job }) => job && link.url.href.split(/[/?&=]/).includes(job));
      const own: Post | undefined = isPoll || polled ? undefined : { link };
      if (own) posts = [...posts.slice(1 - REMEMBERED_POSTS), own];
      const post = own ?? polled ?? posts.findLast(({ isShown }) => isShown) ?? posts.at(-1)!;
      const run = (): RunWriter => link.run(post.session ?? pageSession);

      function show(): void {
        if (!post.isShown) run().prompt({ agoMs: post.link.age() });
        post.isShown = true;
      }
      function end(word: string): void {
        if (post.isShown) run().end(word);
        // Polls can go on after the reply, and must not be taken for another POST's.
        posts = posts.filter((other) => other !== post && (other.isShown ?? other.job));
      }

      return {
        sent(frame) {
          if (own && frame.text.length < 1e6) own.session = sessionOf(frame.json());
          if (own && link.url.pathname === promptPath) show();
        },
        rejected: () => own && end('error'),
        head: ({ type }) => (/\bjson/.test(type) ? undefined : link.release()),
        closed(how) {
          if (own && how !== 'ended') end(how);
          else if (polled?.isShown && how === 'failed') run().lose();
        },
        received(frame) {
          const reply = frame.json<Fields>();
          if (!posts.includes(post)) return;
          if (own) own.job = word(reply, 'jobid taskid runid requestid id job');
          const status = word(reply, 'status state') ?? '';
          const trace = reply?.trace ?? (reply?.result as Fields | undefined)?.trace;
          const isKnown = post.isShown && (own ?? polled);
          const isTrace = Array.isArray(trace) && (trace.length > 0 ? trace.every(isEntry) : isKnown);
          if (UNFINISHED.test(status) || field(reply, 'done finished') === false) {
            return isKnown ? run().beat() : undefined;
          }
          if (!isTrace && !(isKnown && (polled || !isPolled))) return;

          [promptPath, isPolled] = [post.link.url.pathname, !own];
          show();
          for (const [index, entry] of (isTrace ? (trace as Fields[]) : []).entries()) {
            run().result(`${index}`, { ...resultOf(entry), tool: toolOf(entry), durationMs: msOf(entry) });
          }
          end(FAILED.test(status) ? 'failed' : 'completed');
        },
      };
    };
  },
};

/** Stack traces and request timings are called `trace` too. They do not say how a step went. */
function isEntry(entry: unknown): boolean {
  return (
    msOf(entry) !== undefined &&
    Boolean(word(entry, 'tool toolname') ?? (keptTitle(toolOf(entry) ?? '') && resultOf(entry)))
  );
}
