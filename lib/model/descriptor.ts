/** What is known of a protocol apart from its decoder. It is plain data. */
export interface Descriptor {
  id: string;
  name: string;
  /**
   * Traffic that makes a page load the decoders. A POST that is answered by a stream always does. A false match costs
   * the loading of two scripts, and shows nothing.
   */
  patterns?: {
    /** In the path of a request or a socket. */
    path?: RegExp;
    /** In a request's body, a message or a response. */
    text?: RegExp;
    /** The names of its events, since an EventSource delivers only those that are asked for. */
    eventNames?: string[];
  };
  modelButton?: string;
  /** Only for a page that sends nothing when a run is stopped while it waits for the user. */
  stopButton?: string;
  /**
   * Where the page keeps the id of the session on screen: the first group of `pattern` in its address (path, query and
   * hash), or in the `localStorage` item `storageKey`. No match means that none is on screen. Without this, or when
   * another tab wrote the item, it is the session of the latest `view` or `prompt` signal. Where a new chat is
   * `namedLate`, or never, it is on screen from its prompt until the address has named it.
   */
  sessionIn?: { pattern: RegExp; storageKey?: string; namedLate?: boolean };
}
