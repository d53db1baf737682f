// All that a page knows of the protocols before it loads their decoders. The build replaces this module with the values
// of its exports.
import { PROTOCOLS } from '.';

const patterns = PROTOCOLS.flatMap((protocol) => protocol.patterns ?? []);
const anyOf = (kind: 'path' | 'text'): RegExp =>
  new RegExp([...new Set(patterns.flatMap((each) => each[kind]?.source ?? []))].join('|'));

export const AGENT_PATH = anyOf('path');
export const AGENT_TEXT = anyOf('text');
export const EVENT_NAMES = [...new Set(['message', ...patterns.flatMap(({ eventNames = [] }) => eventNames)])];
