import type { Questions } from './worker';

let worker: Worker | undefined;

/** Asks the worker that keeps statistics over history. */
export function ask<Name extends keyof Questions>(
  name: Name,
  question: Parameters<Questions[Name]>[0],
): ReturnType<Questions[Name]> {
  worker ??= new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ name, question }, [port2]);
  return new Promise<unknown>((resolve, reject) => {
    port1.onmessage = ({ data }: MessageEvent<{ answer?: unknown; error?: unknown }>) => {
      port1.close();
      if (data.answer) resolve(data.answer);
      else reject(data.error);
    };
  }) as ReturnType<Questions[Name]>;
}
