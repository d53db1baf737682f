// Takes a frame of any JSON format apart into events: the objects that say what they are, whatever wraps them.
import { parseJson } from '../../../model/json';

export interface WireEvent {
  /** What it calls itself, as lower-case words with a space on each side. */
  label: string;
  /** The same for its status, and for the label of the event around it. */
  state: string;
  outer: string;
  /** Its fields, and those of the plain objects in it, by their keys in lower-case letters. The outermost wins. */
  fields: Map<string, unknown>;
  inner: WireEvent[];
  /** It is an item in a list of what has been said so far. */
  isPast?: boolean;
}

const LABEL =
  /^(type|subtype|kind|event|(event|message|msg|update|block)(type|name|kind)|method|op|tag|stream|object)$/;
const MORE_LABELS = /^(sessionupdate|channel|topic|action|role|sender|author)$/;
const STATE = /^(\w*status|state|phase|stage|lifecycle)$/;
/** An object under such a key is a value, though it has a type: `status: { type: 'busy' }`. */
const VALUE = /^(status|state|reason|outcome|error|source|decision)$/;
/** A tool's own data may look like anything. */
const OPAQUE =
  /^((raw|tool)?(input|args|arguments)|(raw|tool)output|parameters|\w*schema|options|config|settings|usage|tools)$/;
/** These keys say what is under them. */
const NAMING =
  /^(tool(call|use|result|invocation)s?|function(call|response)|turn|run|interrupts?|(permission|approval)requests?|(pending)?requests|(pending|open)(tool|user)?(permission|approval|question|confirmation|interaction|suspension)\w*)$/;
const PAST = /^(messages|history|records|turns|entries|transcript|\w*(journal|replay))$/;
const WRAPPER = /^(data|payload|properties|message|event|line|chunk|body)$/;
/** A frame may hold a whole conversation, or a file. */
const MOST = { objects: 300, depth: 9, items: 20, label: 80 };

export function wordsOf(text: string): string {
  const words = text.replace(/([a-z\d])([A-Z])/g, '$1 $2').replace(/[^a-z\d]+/gi, ' ');
  return ` ${words
    .trim()
    .toLowerCase()
    .replace(/\btool(?=call|use|result)/g, 'tool ')} `;
}

/** `name` is what the transport calls the frame. */
export function eventOf(value: unknown, name = ''): WireEvent {
  let room = MOST.objects;

  function open(label: string, outer?: WireEvent, isPast = outer?.isPast): WireEvent {
    const event = { label, state: ' ', outer: outer?.label ?? ' ', fields: new Map(), inner: [], isPast };
    outer?.inner.push(event);
    return event;
  }

  function fill(event: WireEvent, object: object, depth: number): void {
    if (room-- <= 0 || depth > MOST.depth) return;
    const entries = Object.entries(object).map(([key, each]) => [keyOf(key), each, key] as const);
    for (const [key, each] of entries) {
      const plain = VALUE.test(key) && key !== 'error' ? labelOf(each).trim() || each : each;
      if (!event.fields.has(key)) event.fields.set(key, plain);
      if (STATE.test(key) && isWord(plain) && event.state === ' ') event.state = wordsOf(plain);
    }
    for (const [key, each, written] of entries) {
      if (OPAQUE.test(key) || (VALUE.test(key) && labelOf(each))) continue;
      // The outer id is then only the envelope's.
      if (WRAPPER.test(key) && (each as { id?: unknown } | null)?.id) event.fields.delete('id');
      const isWrapped = typeof each === 'string' && each.startsWith('{"') && WRAPPER.test(key);
      place(event, isWrapped ? parseJson(each) : each, NAMING.test(key) ? wordsOf(written) : '', depth + 1, key);
    }
  }

  function place(event: WireEvent, each: unknown, named: string, depth: number, key = ''): void {
    if (typeof each !== 'object' || !each) return;
    // A list may also be kept by its items' ids.
    const isKeyed =
      named.endsWith('s ') && !Array.isArray(each) && Object.values(each).every((item) => item?.constructor === Object);
    const items: unknown = isKeyed ? Object.entries(each).map(([id, item]) => ({ id, ...item })) : each;
    if (!Array.isArray(items)) {
      const label = named + labelOf(each);
      return fill(label ? open(label.replaceAll('  ', ' '), event) : event, each, depth);
    }
    // An edit such as `['add', path, value]` tells only part of a document. The page's look tells more.
    if (typeof items[0] === 'string' && Array.isArray(items[1])) return;
    // Under any key, a list with the user's messages in it is the conversation so far.
    const isPast = PAST.test(key) || items.some((item) => item?.role === 'user');
    // A bare list is of what its event is called.
    if (!named && (!key || WRAPPER.test(key)) && NAMING.test(event.label.replaceAll(' ', ''))) named = event.label;
    for (const item of items.slice(isPast ? -1 : -MOST.items) as unknown[]) {
      if (typeof item !== 'object' || !item) continue;
      const inner = open((named + labelOf(item)).replaceAll('  ', ' ') || ' ', event, isPast || event.isPast);
      if (!Array.isArray(item)) fill(inner, item, depth);
      else if (depth <= MOST.depth && room-- > 0) place(inner, item, '', depth + 1);
    }
  }

  const label = name && name !== 'message' ? wordsOf(name) : '';
  const root = open((label + labelOf(value)).replaceAll('  ', ' ') || ' ');
  if (Array.isArray(value)) place(root, value, '', 0);
  else fill(root, typeof value === 'object' && value ? value : { data: value }, 0);
  return root;
}

/** An event and all that are within it. */
export const allIn = (event: WireEvent): WireEvent[] => [event, ...event.inner.flatMap(allIn)];

/** The first that `find` gives for an event or for one within it. */
export function firstIn<T>(event: WireEvent, find: (each: WireEvent) => T | undefined): T | undefined {
  return allIn(event).map(find).find(Boolean);
}

/** The first of these fields that is an id or a name. */
export function textIn({ fields }: WireEvent, ...keys: string[]): string | undefined {
  const found = keys
    .map((key) => fields.get(key))
    .find((each) => typeof each === 'number' || (each && typeof each === 'string'));
  return found === undefined ? undefined : String(found as string | number);
}

const keyOf = (key: string): string => key.replace(/[_-]/g, '').toLowerCase();
const isWord = (value: unknown): value is string =>
  typeof value === 'string' && value.length < MOST.label && /^[\w./:$-]+( \w+)*$/.test(value);

function labelOf(value: unknown): string {
  if (typeof value !== 'object' || !value) return '';
  const words = Object.entries(value).flatMap(([key, each]) => {
    if (typeof each !== 'string') return [];
    // These may also be free text.
    const isLabel = LABEL.test(keyOf(key)) || MORE_LABELS.test(keyOf(key));
    return isLabel && isWord(each) && !each.includes(' ') ? each : [];
  });
  return words.length > 0 ? wordsOf(words.join(' ')) : '';
}
