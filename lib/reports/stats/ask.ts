import type { Figures, Filter } from './figures';

let worker: Worker | undefined;

/** The figures for a filter, from the worker that keeps the history's facts. */
export function askFigures(filter: Filter): Promise<Figures> {
  worker ??= new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(filter, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }: MessageEvent<{ figures?: Figures; error?: unknown }>) => {
      port1.close();
      if (data.figures) resolve(data.figures);
      else reject(data.error);
    };
  });
}
