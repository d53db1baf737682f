/**
 * DOM events are the one thing that crosses between the page's world and ours, in both browsers, if `detail` is a
 * string. A tap outlives updates of the extension, so these names and shapes must stay.
 */
export const EVENTS = {
  /** Page to extension: one signal, and `lateMs` if it waited for the decoders. */
  signal: 'waitlight:signal',
  /** Page to extension: one notice. */
  notice: 'waitlight:notice',
  /** Within the page's world: `decoders.js` hands the tap its router. */
  decoders: 'waitlight:decoders',
  /** Extension to page: the site may have been turned on or off. A page could send it too, so the tap then asks. */
  power: 'waitlight:power',
  /** Page to extension: cancelled by a relay whose site is on. */
  isOn: 'waitlight:is-on',
  /** Extension to page: inference begins, or ceases, to need hints. Each start has one stop. */
  startHints: 'waitlight:hints-on',
  stopHints: 'waitlight:hints-off',
  /** Within the page's world: `hints.js` hands the tap its reader. */
  hintReader: 'waitlight:hints',
  /** Page to extension: one hint. */
  hint: 'waitlight:hint',
  /** Cancelled by a tap that is already installed. */
  probe: 'waitlight:probe',
  /** From a new relay to the one that an update left behind. */
  takeover: 'waitlight:takeover',
  /** Public: any page may announce its own state with it. */
  announce: 'waitlight',
} as const;

/**
 * What the tap can guess of traffic with no decoder: a `request` began, or a stream seems to carry one of these.
 * `mixed` means that it carries several conversations at once, so no more can be said of it.
 */
export interface Hint {
  kind: 'request' | 'reasoning' | 'text' | 'call' | 'result' | 'data' | 'mixed';
  tool?: string;
  /** The frame itself said so. Otherwise the kind is carried on from an earlier one. */
  isMarked?: boolean;
}
