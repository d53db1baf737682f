// While a run is being inferred, the tap says when each request begins, and shows the page's streams to a hint reader.
import { EVENTS } from '../../model/page-events';
import type { Frame } from '../framing/frame';
import type { HintReader } from '../hints/reader';
import type { Closing, Head } from '../protocols/protocol';
import { isStreamType, type Connection, type Router } from './connection';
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

  // A class, since an object with getters of its own is slow to make and to read.
  class Hinted implements Connection {
    /** A request may be one until its head says otherwise. */
    #isStream = true;
    readonly #inner: Connection | undefined;

    constructor(inner: Connection | undefined) {
      this.#inner = inner;
    }
    get isWanted(): boolean {
      return this.#inner?.isWanted || (listeners > 0 && this.#isStream);
    }
    get wantsSent(): boolean {
      return !!this.#inner?.wantsSent;
    }
    get isClaimed(): boolean {
      return !!this.#inner?.isClaimed;
    }
    sent(frame: Frame): void {
      this.#inner?.sent(frame);
    }
    head(head: Head): void {
      this.#isStream = isStreamType(head.type);
      this.#inner?.head(head);
    }
    chunk(chunk: string | Uint8Array, isLate?: boolean): void {
      this.#inner?.chunk(chunk, isLate);
      this.#read(chunk);
    }
    received(frame: Frame): void {
      this.#inner?.received(frame);
      this.#read(frame);
    }
    close(how: Closing, isLate?: boolean): void {
      this.#isStream = false;
      this.#inner?.close(how, isLate);
    }
    #read(data: string | Uint8Array | Frame): void {
      if (listeners && this.#isStream) quietly(() => (reader ??= createReader?.())?.read(data));
    }
  }

  return (opening) => {
    const connection = route(opening);
    const isRequest = opening.via === 'fetch' || opening.via === 'xhr';
    if (listeners && isRequest) post(EVENTS.hint, { kind: 'request' });
    return opening.via === 'event' || (isRequest && !connection && !listeners) ? connection : new Hinted(connection);
  };
}
