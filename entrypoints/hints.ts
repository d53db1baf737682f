import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { EVENTS } from '../lib/model/page-events';
import { post } from '../lib/page/network/post';
import { HintReader } from '../lib/page/hints/reader';

// The background injects this into a page's own world, along with the inference script.
export default defineUnlistedScript(() => {
  const detail = (): HintReader => new HintReader((hint) => post(EVENTS.hint, hint), Date.now);
  dispatchEvent(new CustomEvent(EVENTS.hintReader, { detail }));
});
