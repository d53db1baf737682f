import type { Plugin } from 'vite';

const STUBS: Record<string, string> = {
  // All that the relay calls returns promises in every browser that we support.
  'webextension-polyfill': 'export default globalThis.browser?.runtime?.id ? globalThis.browser : globalThis.chrome;',
  // The relay has its own way to notice an update, and takes no context from wxt.
  'wxt/utils/content-script-context': 'export class ContentScriptContext {}',
};

/** Every page loads the relay. This leaves out two libraries that it does not need, which are twice its own size. */
export const slimRelay = (): Plugin => ({
  name: 'slim-relay',
  enforce: 'pre',
  resolveId: (id) => (Object.hasOwn(STUBS, id) ? `\0slim:${id}` : undefined),
  load: (id) => (id.startsWith('\0slim:') ? STUBS[id.slice(6)] : undefined),
});
