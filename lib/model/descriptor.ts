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
    /** An EventSource delivers only the events that are asked for: these, and their `spellingsOf`. */
    eventNames?: string[];
  };
  modelButton?: string;
  /** Only for a page that sends nothing when a run is stopped while it waits for the user. */
  stopButton?: string;
  /** The element with the title of the session on screen, on a page whose own title is not that. */
  sessionTitle?: string;
  /** The harness's own list, for the titles of sessions that are off screen. */
  sessionList?: SessionList;
  /** How to bring a session on screen. Without this, a link to it is clicked, if `sessionIn` finds its id in one. */
  openBy?: OpenBy;
  /** Where the page keeps the id of the session on screen. Without this, it is that of the latest `view` or `prompt`. */
  sessionIn?: {
    /** Its first group is the id, in the address's path, query and hash. No match means that no session is on screen. */
    pattern: RegExp;
    /** Look in this `localStorage` item, not in the address. */
    storageKey?: string;
    /** A new chat's address gets its id late, or never. Until then, the chat that was prompted is on screen. */
    namedLate?: boolean;
  };
}

export interface SessionList {
  /** An entry's React key, or one of its attributes, ends in its session's id. */
  entry: string;
  /** Within an entry. */
  title: string;
}

export interface OpenBy {
  /** The entries of the harness's own list. The one that has the id as an attribute, or as its React key, is clicked. */
  entry?: string;
  /** Controls that show more of that list, such as a closed sidebar. They are clicked in turn while the entry is missing. */
  reveal?: string;
  /**
   * Go to the session's address, which is that of any other with the id replaced. `push` is for a page whose router
   * follows `popstate`. `load` reloads the page, so it is only for a harness whose runs outlive that.
   */
  address?: 'push' | 'load';
  /** A session's address, with `{id}` in it, for when the page has no other to go by. */
  path?: string;
}
