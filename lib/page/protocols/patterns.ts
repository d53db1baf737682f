// All that a page knows of the protocols before it loads their decoders. The build replaces this module with the values
// of its exports.
import { PROTOCOLS } from '.';
import { spellingsOf } from '../network/event-names';

const patterns = PROTOCOLS.flatMap((protocol) => protocol.patterns ?? []);
const anyOf = (kind: 'path' | 'text'): RegExp =>
  new RegExp([...new Set(patterns.flatMap((each) => each[kind]?.source ?? []))].join('|'));

export const AGENT_PATH = anyOf('path');
export const AGENT_TEXT = anyOf('text');
export const EVENT_NAMES = patterns
  .flatMap(({ eventNames = [] }) => eventNames)
  .reduce((kept, name) => (kept.flatMap(spellingsOf).includes(name) ? kept : [...kept, name]), ['message']);
