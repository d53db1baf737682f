// Finds a known format's messages inside whatever a UI has wrapped them in.
import { parseJson } from '../../model/json';

/** Deeper than any envelope. */
const MOST_DEPTH = 10;
/** What may come before a line's JSON: a socket.io header, or a field of server-sent events. */
const PREFIX = /^(\d+(\/[^,]*,\d*)?|data:)/;
/** What a person wrote may be a log that they pasted. */
const PROSE = /^(text|content|prompt|comment)$/;
const HISTORY = /history|replay|snapshot|backlog/i;

export interface Found<Message> {
  message: Message;
  /** What the envelope calls it: the name of an event, or the key that it is under. */
  label?: string;
  /** The envelope says that it is from the past. */
  isHistory: boolean;
}

/** Looks in objects, lists, and strings that hold lines of JSON. It never looks inside a message, which holds content. */
export function* unwrap<Message>(
  value: unknown,
  isMessage: (value: Message, label?: string) => unknown,
  label?: string,
  isHistory = false,
  depth = 0,
): Generator<Found<Message>> {
  if (!value || depth > MOST_DEPTH) return;
  isHistory ||= HISTORY.test(label ?? '');
  const within = (inner: unknown, name = label) => unwrap(inner, isMessage, name, isHistory, depth + 1);

  if (typeof value === 'string') {
    if (!/^\s*[[{]/.test(value.replace(PREFIX, '')) && depth > 0) return;
    const whole = parseJson(value);
    if (whole) return yield* within(whole);
    for (const line of value.replaceAll('\x1e', '\n').split('\n')) yield* within(parseJson(line.replace(PREFIX, '')));
  } else if (Array.isArray(value)) {
    for (const each of value) yield* within(each, typeof value[0] === 'string' ? value[0] : label);
  } else if (typeof value === 'object') {
    if (isMessage(value as Message, label)) return yield { message: value as Message, label, isHistory };
    const { type, kind, event } = value as Record<string, unknown>;
    const name = [type, kind, event].find((each) => typeof each === 'string');
    isHistory ||= HISTORY.test(name ?? '');
    for (const [key, each] of Object.entries(value))
      if (typeof each !== 'string' || !PROSE.test(key)) yield* within(each, HISTORY.test(key) ? key : (name ?? key));
  }
}
