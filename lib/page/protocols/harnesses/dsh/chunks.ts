// The pieces of a model's reply. Up to 0.1.2 each is an event in the log. Later, they come beside the log while the
// model writes, and the log keeps them packed in the finished message.
import type { Loose } from '../../../../model/json';
import type { RunWriter } from '../../protocol';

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

export function readChunk(run: RunWriter, { type, blockType, id, name }: Loose<Chunk>): void {
  const kind = blockType ?? type?.replace(/-(delta|chunks)$/, '');
  if (kind === 'text' || kind === 'reasoning') run.phase(kind === 'text' ? 'output' : kind);
  else if (kind === 'tool-call' && id && name) run.call(id, name);
  else if (type === 'tool-call-delta') run.beat();
}

export function readPacked(run: RunWriter, stream: Loose<Packed>[] = []): void {
  for (const each of stream)
    readChunk(run.with({ replayed: true, reportedAt: each.time ?? each.time0 }), each.chunk ?? each);
}
