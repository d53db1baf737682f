// Page code. Each probe returns what it saw, which must not depend on whether Waitlight is installed.
import { BODY_PROBES } from './body-probes.ts';
import { OBJECT_PROBES } from './object-probes.ts';
import { play } from './operations.ts';
import { ask, pause, settled } from './probe-kit.ts';

const PROBES: Record<string, () => unknown> = { ...BODY_PROBES, ...OBJECT_PROBES };

const heard: string[] = [];
for (const type of ['error', 'unhandledrejection', 'rejectionhandled', 'message', 'securitypolicyviolation']) {
  addEventListener(type, (event: any) =>
    heard.push(`${type} ${event.reason ?? event.message ?? event.violatedDirective}`),
  );
}

Object.assign(globalThis, {
  heard,
  play,
  /**
   * The size of each chunk that the tap takes from floods that the page does not read. The server cannot tell, since
   * Firefox buffers a response without limit, and Chrome and its socket hold many megabytes.
   */
  async flood(count: number) {
    const { prototype } = ReadableStreamDefaultReader;
    const { read } = prototype;
    const floods: { response?: Response; sizes: number[] }[] = [];
    let isReading = false;
    prototype.read = async function () {
      isReading = true;
      const result = await read.call(this);
      floods.at(-1)!.sizes.push(result.value?.length ?? 0);
      isReading = false;
      return result;
    };
    while (floods.length < count) {
      floods.push({ sizes: [] });
      floods.at(-1)!.response = await ask('/flood');
      // oxlint-disable-next-line no-unmodified-loop-condition
      while (isReading) await pause(10);
    }
    prototype.read = read;
    await Promise.all(floods.map(({ response }) => response!.body!.cancel()));
    return floods.map(({ sizes }) => sizes);
  },
  async probe(name: string) {
    const result = await settled(PROBES[name]!);
    await pause(30);
    return JSON.stringify({ result, heard: heard.splice(0) }, null, 1);
  },
});
