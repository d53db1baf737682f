// While a run is being inferred, the tap says when each request begins, and shows the page's streams to a hint reader.
import { EVENTS } from '../../model/page-events';
import type { HintReader } from '../hints/reader';
import { isStreamType, type Router } from './connection';
import { post } from './post';
import { quietly } from './wrap';

/** Passes all traffic on to `route`. Nothing more is read unless inference has asked. */
export function withHints(route: Router): Router {
  let listeners = 0;
  let createReader: (() => HintReader) | undefined;
  let reader: HintReader | undefined;
  addEventListener(EVENTS.hintReader, (event) => (createReader = (event as CustomEvent).detail));
  addEventListener(EVENTS.startHints, () => listeners++ || (reader = undefined));
  addEventListener(EVENTS.stopHints, () => listeners && listeners--);

  return (opening) => {
    const connection = route(opening);
    const isRequest = opening.via === 'fetch' || opening.via === 'xhr';
    if (listeners && isRequest) post(EVENTS.hint, { kind: 'request' });
    if (opening.via === 'event' || (isRequest && !connection && !listeners)) return connection;
    /** A request may be one until its head says otherwise. */
    let isStream = true;
    const read: HintReader['read'] = (data) => {
      if (listeners && isStream) quietly(() => (reader ??= createReader?.())?.read(data));
    };
    return {
      get isWanted() {
        return connection?.isWanted || (listeners > 0 && isStream);
      },
      get wantsSent() {
        return !!connection?.wantsSent;
      },
      get isClaimed() {
        return !!connection?.isClaimed;
      },
      sent: (frame) => connection?.sent(frame),
      head: (head) => ((isStream = isStreamType(head.type)), connection?.head(head)),
      chunk: (chunk, isLate) => (connection?.chunk(chunk, isLate), read(chunk)),
      received: (frame) => (connection?.received(frame), read(frame)),
      close: (how, isLate) => ((isStream = false), connection?.close(how, isLate)),
    };
  };
}
