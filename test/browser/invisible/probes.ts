// Page code. Each probe returns what it saw, which must not depend on whether Waitlight is installed.
import { BODY_PROBES } from './body-probes.ts';
import { OBJECT_PROBES } from './object-probes.ts';
import { pause, settled } from './probe-kit.ts';

const PROBES: Record<string, () => unknown> = { ...BODY_PROBES, ...OBJECT_PROBES };

const heard: string[] = [];
for (const type of ['error', 'unhandledrejection', 'rejectionhandled', 'message', 'securitypolicyviolation']) {
  addEventListener(type, (event: any) =>
    heard.push(`${type} ${event.reason ?? event.message ?? event.violatedDirective}`),
  );
}

Object.assign(globalThis, {
  async probe(name: string) {
    const result = await settled(PROBES[name]!);
    await pause(30);
    return JSON.stringify({ result, heard: heard.splice(0) }, null, 1);
  },
});
