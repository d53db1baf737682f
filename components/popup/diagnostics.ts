import browser from 'webextension-polyfill';
import type { TabFacts } from '../../lib/background/live/inspect';

/** What a maintainer needs to mend a decoder, as JSON to paste into a report. It has no address and no content. */
export function diagnosticsOf({ frames }: TabFacts): string {
  const pages = frames.flatMap(({ relay }) => {
    if (!relay || Object.keys(relay.notices).length === 0) return [];
    const { protocol = null, isDecoded = false, isInferred = false, unknown = {}, errors = {} } = relay.notices;
    const counts = { unknownEvents: unknown, decoderErrors: errors };
    return [{ protocol, decoded: isDecoded, inferred: isInferred, startedLate: relay.isLate, ...counts }];
  });
  const [engine] = /(Firefox|Chrome)\/\d+/.exec(navigator.userAgent) ?? [];
  return JSON.stringify({ waitlight: browser.runtime.getManifest().version, browser: engine, pages }, undefined, 2);
}
