// The pieces of a model's reply. Up to 0.1.2 each is an event in the log. Later, they come beside the log while the
// model writes, and the log keeps them packed in the finished message.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';

export interface Chunk {
  type: string;
  blockType: string;
  id: string;
  name: string;
}

/** One `chunk` at its `time`, or all the deltas of a block from `time0` on. */
export interface Packed extends Chunk {
  chunk: Chunk;
  time: number;
  time0: number;
}

export function readChunk({ type, blockType, id, name }: Loose<Chunk>): Facts {
  const kind = blockType ?? type?.replace(/-(delta|chunks)$/, '');
  if (kind === 'text' || kind === 'reasoning') return kind === 'text' ? say.OUTPUT : say.REASONING;
  if (blockType && kind !== 'tool-call') return say.unknown(blockType);
  return kind === 'tool-call' && id && name ? say.writing(id, name) : type === 'tool-call-delta' && say.ACTIVITY;
}

export function readPacked(stream: Loose<Packed>[] = []): Facts {
  return stream.map((each) =>
    say.about({ replayed: true, reportedAt: each.time ?? each.time0 }, readChunk(each.chunk ?? each)),
  );
}
