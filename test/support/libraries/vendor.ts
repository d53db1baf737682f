// No vendor's server can be run here, so these libraries' replies are written to the vendors' own types, and their SDKs must accept them.
import { json } from 'node:stream/consumers';
import { MARKER } from '../../harnesses/rig/scripts.ts';
import type { Beat, Library } from './stage.ts';
import { serve } from '../server.ts';

export type Played = Exclude<Beat, { type: 'refuse' }>;

export interface Encoder {
  /** The stream's content type. */
  type?: string;
  isStreamed(url: string, body: any): boolean;
  /** Yields a stream's pieces, and returns the reply as one whole. */
  encode(beats: AsyncIterable<Played>): AsyncGenerator<string, object>;
}

export const sse = (data: object, name?: string) =>
  `${name ? `event: ${name}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

export function vendor({ type = 'text/event-stream', isStreamed, encode }: Encoder): Library['start'] {
  return (cast) =>
    serve({
      async '*'(request, response) {
        const reply = (status: number, body: object) =>
          response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
        const body = await json(request);
        if (/embed|count_?tokens/i.test(request.url!)) return reply(200, { data: [], embeddings: [], input_tokens: 1 });

        const beats = cast.model()[Symbol.asyncIterator]();
        const first = await beats.next();
        if (first.value?.type === 'refuse')
          return reply(first.value.status, { error: { message: `Refused ${MARKER}` } });
        const pieces = encode(
          (async function* () {
            for (let beat = first; !beat.done; beat = await beats.next()) yield beat.value as Played;
          })(),
        );
        const isStream = isStreamed(request.url!, body);
        if (isStream) response.writeHead(200, { 'content-type': type });
        let piece = await pieces.next();
        for (; !piece.done; piece = await pieces.next()) if (isStream) response.write(piece.value);
        return isStream ? response.end() : reply(200, piece.value);
      },
    });
}
