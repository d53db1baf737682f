import type { Plugin } from 'vite';

const NATIVE_API = '\0native-extension-api';

/** Every page loads the content scripts. This leaves out library code that they do not need, over a third of their size. */
export const slimContent = (): Plugin => ({
  name: 'slim-content',
  enforce: 'pre',
  // All that the relay calls returns promises in every browser that we support.
  resolveId: (id) => (id === 'webextension-polyfill' ? NATIVE_API : undefined),
  load: (id) => (id === NATIVE_API ? 'export default globalThis.browser?.runtime?.id ? browser : chrome;' : undefined),
  // wxt's wrapper brings a logger and a context object. The relay has its own way to notice an update.
  transform: {
    filter: { id: /wxt-content-script/ },
    handler: (code) => `${/^import definition .*$/m.exec(code)![0]}\nexport default definition.main();`,
  },
});
