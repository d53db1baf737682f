// wxt's storage items look for the browser as soon as they are defined.
import { fakeBrowser } from 'wxt/testing/fake-browser';

Object.assign(globalThis, { chrome: fakeBrowser });
