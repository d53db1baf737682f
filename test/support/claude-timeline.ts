// Messages of claude.ai's protobuf transport, by the field numbers that public clients have recorded.
import { gzipSync } from 'node:zlib';
import { MARKER } from '../harnesses/rig/scripts.ts';

type Value = number | string | Fields;
export interface Fields {
  [number: number]: Value | Value[] | undefined;
}

const varint = (value: number): number[] => (value < 128 ? [value] : [(value % 128) + 128, ...varint(value >> 7)]);

export function encode(fields: Fields): Buffer {
  const field = (number: number, value: Value) => {
    if (typeof value === 'number') return [...varint(number * 8), ...varint(value)];
    const bytes = typeof value === 'string' ? Buffer.from(value) : encode(value);
    return [...varint(number * 8 + 2), ...varint(bytes.length), ...bytes];
  };
  return Buffer.from(
    Object.entries(fields).flatMap(([number, values]) => [values ?? []].flat().flatMap((each) => field(+number, each))),
  );
}

export function envelope(fields: Fields, isZipped = false) {
  const payload = isZipped ? gzipSync(encode(fields)) : encode(fields);
  const header = Buffer.from([+isZipped, 0, 0, 0, 0]);
  header.writeUInt32BE(payload.length, 1);
  return Buffer.concat([header, payload]);
}

export const SERVICE = '/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService/';
export const STREAM_TYPE = 'application/connect+proto';
export const [IDLE, RUNNING, FAILED] = [1, 2, 5];

export const subscription = envelope({ 1: 'conv1' });
export const action = (fields: Fields) => encode({ 1: { 2: 'conv1' }, ...fields });
export const send = action({ 2: { 2: 'reply1', 3: MARKER } });

/** These are `StreamEvent`s. */
export const update = (fields: Fields) => ({ 1: fields });
export const status = (value: number, rest: Fields = {}, conversation: Fields = {}) =>
  update({ 2: { 2: MARKER, 3: value, 6: { 2: 'claude-opus' }, ...conversation }, ...rest });
export const settled = (stopReason = 1) => status(IDLE, { 3: { 1: 'reply1', 6: 1, 7: stopReason } });
export const thinking = update({ 5: { 1: 'thought', 21: {} } });
export const text = (block = 'answer') => ({ 2: { 1: block, 2: MARKER } });
export const tool = (id: string, name: string, state: number, rest: Fields = {}) =>
  update({ 5: { 1: `block-${id}`, 5: MARKER, 8: state, 9: MARKER, 15: name, 16: MARKER, 41: id, ...rest } });
export const asked = (call: string) => update({ 7: { 1: `ask-${call}`, 3: { 1: 1, 2: MARKER, 17: call } } });
export const answered = (call: string, verdict: number) =>
  update({ 7: { 1: `ask-${call}`, 3: { 1: 2, 17: call }, 4: { 5: verdict } } });
