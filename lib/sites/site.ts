/** What we know of one harness's page. Plain data, each selector kept with the version that showed it. */
export interface Site {
  /** The protocol whose traffic tells that this is the page. */
  protocol: string;
  name: string;
  modelButton?: string;
  /**
   * Where the page keeps the id of the session on screen: the first group of `pattern` in its address (path, query and
   * hash), or in the `localStorage` item `storageKey`. No match means that none is on screen. Without this, or when
   * another tab wrote the item, it is the session of the latest `view` or `prompt` signal. Where a new chat is
   * `namedLate`, or never, it is on screen from its prompt until the address has named it.
   */
  sessionIn?: { pattern: RegExp; storageKey?: string; namedLate?: boolean };
}
