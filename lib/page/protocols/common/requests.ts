// What the page's own message to the server means.
import { allIn, type WireEvent } from './events';
import { any, decisionIn, isAboutAsk } from './words';

const TEXT = /^(prompt|(user|new)?(message|input)|text|contents?|question|query|command|output)$/;
const SENDS = any(
  'prompts?|chat|messages?|send|turns?|runs?|query|completions?|predictions?|generate|stream|follow ?up|ask|command',
);
const OF_AGENT = any('prompts?|agents?|assistants?|completions?|predictions?|llm|ai|turn');
const OTHER =
  any(`drafts?|title|rename|save|search|feedback|files?|upload|terminal|pty|shell|typing|logs?|telemetry|analytics
  track|tokenize|count|settings?|config|suggest\\w*|autocomplete|login|auth`);
export const STOP = any('stop|abort|cancel|interrupt');
const ANSWER = any('resume|respond|response|reply|answers?|approve|reject|deny|decision');

export interface Request {
  /** Its words, which are the same for every request of its kind. */
  kind: string;
  isStop: boolean;
  /** It reads as an answer, whatever was asked. */
  isAnswer: boolean;
  hasText: boolean;
  /** It says that it sends something, and that a model will read it. */
  sends: boolean;
  isForModel: boolean;
  isChat: boolean;
}

/** `path` is the words of a request's address. */
export function requestOf(root: WireEvent, path: string): Request {
  const events = allIn(root);
  const words = path + events.map(({ label }) => label).join('');
  const has = (key: RegExp, test: (value: unknown) => unknown = Boolean): boolean =>
    events.some(({ fields }) => [...fields].some(([each, value]) => key.test(each) && test(value)));
  const isText = (value: unknown): boolean =>
    typeof value === 'string' ? value.trim() !== '' : Array.isArray(value) && value.length > 0;
  const isAnswer = isAboutAsk(words) || ANSWER.test(words) || decisionIn(root) !== 'answered';
  const isLookUp = / (list|get|subscribe|session resume) /.test(root.label);
  return {
    kind: (path + root.label).replace(/\b(\S*\d\S*|[a-f]{1,8}) /g, '') + [...root.fields.keys()].slice(0, 2).join(),
    isStop:
      STOP.test(path + root.label + (root.inner[0]?.label ?? '')) && !isAboutAsk(words.replace(' interrupt ', ' ')),
    isAnswer: !isLookUp && (isAnswer || has(/^(resume(data)?|answers?|decisions?|humaninput)$/)),
    hasText: has(TEXT, isText) && !OTHER.test(path + root.label) && !isLookUp,
    sends: SENDS.test(words) || / user /.test(words) || has(/^(prompt|message)$/, isText),
    isChat: / (chat|messages?) /.test(words),
    isForModel:
      OF_AGENT.test(words) || has(/^(model(id|name)?|prompt|agentid)$/) || has(/^role$/, (role) => role === 'user'),
  };
}
