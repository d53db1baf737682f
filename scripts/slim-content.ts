import type { Plugin } from 'vite';
import { EVENTS } from '../lib/model/page-events';

const NATIVE_API = '\0native-extension-api';

/** Fields that only one script's own code reads. None may be a browser's, or be read by another of our scripts. */
const OWN_FIELDS: Record<string, string> = {
  tap: `address answer frame askAgain attach backlog branches connection controller copy cost drop fail failure frames hasMatch hasPosted
    hasRead holder isDone isRequest isText isWaiting match ofValue opening order outline owed passed path play readFor request room route
    sending shared signalsPerSecond source steps take way`,
  relay: 'begun frame signals signalsPerSecond steady time wall',
};
const anyOf = (names = ''): RegExp => new RegExp(`^(${names.replace(/\s+/g, '|')})$`);

/**
 * Every page loads the content scripts. This leaves out code that they do not need, over a third of their size. With no
 * polyfill, what the relay imports may use only `runtime.id`, `runtime.sendMessage` and `storage.local`.
 */
export const slimContent = (script: string): Plugin => ({
  name: 'slim-content',
  enforce: 'pre',
  // All that the relay calls returns promises in every browser that we support.
  resolveId: (id) => (id === 'webextension-polyfill' ? NATIVE_API : undefined),
  load: (id) => (id === NATIVE_API ? 'export default globalThis.browser?.runtime?.id ? browser : chrome;' : undefined),
  outputOptions: (options) => ({ ...options, minify: { mangleProps: { include: anyOf(OWN_FIELDS[script]) } } }),
  transform(code, id) {
    // wxt's wrapper brings a logger and a context object. The relay has its own way to notice an update.
    if (id.includes('wxt-content-script')) return `${/^import definition .*$/m.exec(code)![0]}\ndefinition();`;
    // The rest of a definition is for the manifest.
    if (id.endsWith('.content.ts')) return code.replace(/defineContentScript\(\{.*\bmain: ([^\n]+),.*\}\)/s, '$1');
    // Each script uses only some of the events' names.
    if (code.includes('model/page-events'))
      return code.replace(/\bEVENTS\.(\w+)/g, (_, name: keyof typeof EVENTS) => `'${EVENTS[name]}'`);
    return undefined;
  },
});
