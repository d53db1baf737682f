/** The limits that the scripts in every page need. They stand apart to keep those scripts small. */
export const TRAFFIC_LIMITS = {
  /** Characters of one frame. */
  frame: 64_000_000,
  /** Signals from one page in a second. A tab that thaws hears all that it missed at once. */
  signalsPerSecond: 100_000,
  /** Signals that a page holds while history is slow, or cannot be written. */
  backlog: 100_000,
} as const;

/** Each limit is far above real use. Past one, input is dropped or clipped, so memory stays bounded. */
export const LIMITS = {
  /** Characters of a tool's or a model's name. */
  name: 120,
  /** Characters of a session, run or call id. */
  id: 200,
  /** Calls, and questions, open at once in a run. */
  openCalls: 200,
  /** Calls of a run that a page remembers, to know a repeat of one. History knows a repeat of any. */
  recentCalls: 1000,
  /** Facts in one run, where a call takes about five; and the ids that pages and the harness call it by. */
  runSignals: 200_000,
  runIds: 1000,
  /** Sessions that one page tracks at once. */
  sessionsInTab: 200,
  /** Sessions, and bytes as JSON, in the history of one origin. */
  siteSessions: 100_000,
  siteBytes: 500_000_000,
  /** Characters of live state from a page, and again from all its frames together; and from all tabs. */
  pageReport: 100_000,
  allReports: 800_000,
  /** Milliseconds of one reported duration. */
  durationMs: 30 * 24 * 3600_000,
  /** Bytes of a file to import: the history of 200 full sites. */
  importBytes: 100_000_000_000,
  /** Bytes of one run in it, which is held in memory whole. */
  importRunBytes: 1_000_000_000,
} as const;

/** The limits that a page can go past, as the popup names them. */
export const PAGE_LIMITS = ['oversize', 'flooded', 'backlog', 'calls', 'sessions', 'name'] as const;
export type PageLimit = (typeof PAGE_LIMITS)[number];
