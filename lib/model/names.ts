// What may be stored as a name or an id. A page can put anything in those fields, so only the form can be trusted.
// History is keyed by what `keptId` gives: a change to it needs a migration.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { LIMITS } from './limits';

const SECRETS = [
  /eyJ[\w-]{10,}\.|AIza[\w-]{20}|AKIA[A-Z\d]{16}/,
  /(?<![a-z])([sprg]k|gsk|hf|r8|xai|pplx|nvapi|gh[pousr]|github_pat|glpat|xox[abp])[-_][\w-]*[a-z\d]{16}/i,
  // A long stretch in which digits and letters keep taking turns.
  /(?=[a-z\d]{33})([a-z]*\d+(?=[a-z])){3}/i,
];
const ADDRESSES = [
  /:\/\/|\bwww\.|[?&]\w+=|\w\.(com|org|net|io|co|cn|dev|ai|app)\//i,
  /\S@[\p{L}\d-]+\.\p{L}{2}/u,
  // An IP address, or the number of a phone or a card. Fourteen digits that begin with a year are a time.
  /(\d+\.){3}\d|\+\d{7}|(?<!\d)(?!20\d{12}\b)\d{9}|(\d{3}\)?[ .-]\d*){2}\d{3}|^[\d .+-]{7,}$/,
];
const PATHS = [
  /(^|[^\p{L}\p{M}\d])\/\S|\\|\b(home|Users)\/.+\//u,
  /\/.*\.(txt|md|pdf|docx?|xlsx?|csv|json|ya?ml|[jt]sx?|py|html|png|jpe?g|env|gguf|bin|safetensors)$/i,
];
/** Line breaks, and the marks that turn the text around them. */
const CONTROL = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/u;
const NO_NAME = [CONTROL, ...SECRETS, ...ADDRESSES, ...PATHS];

/** A developer's name for a tool, in any script, unless it looks like a path, an address or a secret. */
export function keptName(text: string): string | undefined {
  const name = text.trim();
  return name && name.length <= LIMITS.name && !NO_NAME.some((form) => form.test(name)) ? name : undefined;
}

/** A local model is often named by its file, whose folders may name the user. Only the last part of a path is kept. */
export function keptModel(text: string): string | undefined {
  return keptName(text) ?? (text.includes('://') ? undefined : keptName(text.split(/[\\/]/).at(-1)!));
}

/** A free title may hold the user's words, so it is kept only if it is one word of ASCII, as `mcp__git__log` is. */
export function keptTitle(text: string): string | undefined {
  return /^[@$]?\w[\w.:/@+[\]-]*$/.test(text) ? keptName(text) : undefined;
}

/** A free title as the overlay shows it: on one line. */
export function shownTitle(text: string): string | undefined {
  return text.slice(0, LIMITS.name).split(CONTROL).join(' ').replace(/\s+/g, ' ').trim() || undefined;
}

const HASH = /^sha256:[\da-f]{32}$/;
/** What Waitlight calls a page load. */
const PAGE = /^~?page(-[\da-z]{1,16})?/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi;
const RANDOM = [
  /^(?=.*[a-f].*[a-f])[\da-f]{16,32}$/i,
  // opencode's: a time, and then letters that may have no digit among them.
  /^(?=\d*[a-f])[\da-f]{12}[\da-zA-Z]{14}$/,
  // Digits and letters take turns, and leave no room for a word or a phone's number.
  /^(?=(.*\d[a-zA-Z]){2})(?!.*([a-z]{7}|\d{9}))[\da-zA-Z]{8,32}$/,
];
const COUNTER = /^([a-z]?\d*|(?=.*\d)[\da-f]{1,7})$/i;
/** The words that harnesses and Waitlight build ids from. */
const LABEL =
  /^(agent|subagent|main|dashboard|session|thread|chat|run|call|tool|ai|sdk|openai|responses|anthropic|gemini|ollama)$/;
const WORD = /^[a-z]{1,12}\d*$/i;

/** One short word; or random parts, counters and labels, which may have a word before them: `ses_4f2a`. */
function isPlainId(id: string): boolean {
  if (id.length > LIMITS.id || SECRETS.some((form) => form.test(id))) return false;
  const parts = id
    .replace(PAGE, 'a')
    .replace(UUID, 'a')
    .split(/[-_:/.#?]/);
  const rest = parts.filter((part) => !RANDOM.some((form) => form.test(part)));
  const hasPrefix = rest[0] === parts[0] && WORD.test(parts[0]!) && !LABEL.test(parts[1] ?? '');
  // More digits than a counter needs may be a phone's number, or a date of birth.
  return (
    rest.join('').replace(/\D/g, '').length <= 6 &&
    rest.every((part, index) => COUNTER.test(part) || LABEL.test(part) || (index === 0 && hasPrefix))
  );
}

/** An id as it is if a machine made it or it is one short word, and otherwise its hash. A second pass changes nothing. */
export function keptId(id: string): string {
  return HASH.test(id) || isPlainId(id) ? id : hashOf(id);
}

/** The loose formats take a session's id from a field that apps also use for their sign-in. */
const SECRET_SESSIONS = ['status-board', 'step-stream', 'polled-trace', 'common'];

/** As `keptId`, but always a hash where the protocol may have taken a credential for a session's id. */
export function keptSessionId(protocol: string, id: string): string {
  const isOurs = id.replace(PAGE, '') === '' || HASH.test(id);
  return SECRET_SESSIONS.includes(protocol) && !isOurs ? hashOf(id) : keptId(id);
}

function hashOf(text: string): string {
  return `sha256:${bytesToHex(sha256(utf8ToBytes(text))).slice(0, 32)}`;
}
