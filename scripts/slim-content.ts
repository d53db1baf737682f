import type { Plugin } from 'vite';

const STUBS: Record<string, string> = {
  // All that the relay calls returns promises in every browser that we support.
  'webextension-polyfill': 'export default globalThis.browser?.runtime?.id ? globalThis.browser : globalThis.chrome;',
  // The relay has its own way to notice an update, and takes no context from wxt.
  'wxt/utils/content-script-context': 'export class ContentScriptContext {}',
};

/** Every page loads the content scripts. This leaves out library code that they do not need, over a third of their size. */
export const slimContent = (): Plugin => ({
  name: 'slim-content',
  enforce: 'pre',
  resolveId: (id) => (Object.hasOwn(STUBS, id) ? `\0slim:${id}` : undefined),
  load: (id) => (id.startsWith('\0slim:') ? STUBS[id.slice(6)] : undefined),
  // wxt's wrapper brings a logger that is silent in a production build. The error is thrown again anyway.
  transform: {
    filter: { id: /wxt-content-script/ },
    handler: (code) => code.replace(/logger\.error\(.*\);/, ''),
  },
});
