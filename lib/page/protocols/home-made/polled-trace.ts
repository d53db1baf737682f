// An agent that never streams. Its finished reply, to the prompt or to a poll after it, lists the tools that it ran.
import { keptTitle } from '../../../model/names';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { isPost, type Link, type Protocol } from '../protocol';
import { FAILED, field, msOf, resultOf, sessionOf, toolOf, word, type Fields } from './fields';

/** A POST, which may turn out to have been a prompt. */
interface Post {
  link: Link;
  session: string;
  /** Ties its polls to its run. */
  reply: string;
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
  decoder(page) {
    let count = 0;
    let posts: Post[] = [];
    /** Nothing marks the first prompt as one. Once its reply has, later prompts show while they wait. */
    let promptPath: string | undefined;
    let isPolled = false;

    return (link) => {
      const isPoll = link.method === 'GET' && (link.via === 'fetch' || link.via === 'xhr') && posts.length > 0;
      if (!isPoll && !isPost(link)) return undefined;
      const polled = posts.findLast(({ job }) => job && link.url.href.split(/[/?&=]/).includes(job));
      const own: Post | undefined =
        isPoll || polled ? undefined : { link, session: page.session, reply: `post-${count++}` };
      if (own) posts = [...posts.slice(1 - REMEMBERED_POSTS), own];
      const post = own ?? polled ?? posts.findLast(({ isShown }) => isShown) ?? posts.at(-1)!;

      function* show(): Iterable<Facts> {
        if (post.isShown) return;
        // The page may never ask about its earlier prompts again.
        yield posts.map((other) => other.session === post.session && about(other, say.SET_ASIDE));
        post.isShown = true;
        yield about(post, say.about({ agoMs: post.link.age() }, say.PROMPT));
      }
      function end(...facts: Facts[]): Facts {
        // Polls can go on after the reply, and must not be taken for another POST's.
        posts = posts.filter((other) => other !== post && (other.isShown ?? other.job));
        return about(post, facts);
      }

      return {
        sent(frame) {
          if (own && frame.text.length < 1e6) own.session = sessionOf(frame.json()) ?? own.session;
          return own && link.url.pathname === promptPath && show();
        },
        rejected: () => own && end(say.end('error')),
        head: ({ type }) => !/\bjson/.test(type) && say.RELEASE,
        closed(how) {
          if (own && how !== 'ended') return end(how === 'aborted' && say.STOP, say.end(how));
          return polled && how === 'failed' && about(polled, say.LOST);
        },
        *received(frame): Iterable<Facts> {
          const reply = frame.json<Fields>();
          if (!posts.includes(post)) return;
          if (own) own.job = word(reply, 'jobid taskid runid requestid id job');
          const status = word(reply, 'status state') ?? '';
          const trace = reply?.trace ?? (reply?.result as Fields | undefined)?.trace;
          const isKnown = post.isShown && (own ?? polled);
          const isTrace = Array.isArray(trace) && (trace.length > 0 ? trace.every(isEntry) : isKnown);
          if (UNFINISHED.test(status) || field(reply, 'done finished') === false)
            return yield isKnown && about(post, say.ACTIVITY);
          if (!isTrace && !(isKnown && (polled || !isPolled))) return;

          [promptPath, isPolled] = [post.link.url.pathname, !own];
          yield show();
          const results = (isTrace ? (trace as Fields[]) : []).map((entry, index) =>
            say.result(`${index}`, { ...resultOf(entry), tool: toolOf(entry), durationMs: msOf(entry) }),
          );
          yield end(results, say.end(FAILED.test(status) ? 'failed' : 'completed'));
        },
      };
    };
  },
};

/** Nothing is said of a POST that is not known to be a prompt. */
const about = ({ isShown, session, reply }: Post, facts: Facts): Facts =>
  isShown && say.about({ session, reply }, facts);

/** Stack traces and request timings are called `trace` too. They do not say how a step went. */
function isEntry(entry: unknown): boolean {
  return (
    msOf(entry) !== undefined &&
    Boolean(word(entry, 'tool toolname') ?? (keptTitle(toolOf(entry) ?? '') && resultOf(entry)))
  );
}
