// What may be stored as a name or an id. A page can put anything in those fields, so only the form can be trusted.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { LIMITS } from './limits';

/** One word of ASCII, with the punctuation of namespaces and versions: `mcp__git__log`, `@cf/meta/llama-3.1:8b`. */
const NAME = /^@?\w[\w.:/@+[\]-]*$/;
/** A web address, an email address, or a long number such as a phone's or a card's. */
const PERSONAL = /:\/\/|.@[\w-]+\.[a-z]{2}|^[\d.+-]{7,}$/i;
/** A JSON web token, or a key with one of the usual prefixes. */
const CREDENTIAL = /eyJ[\w-]{10,}\.|\b(sk|pk|gh[pousr]|xox[abp])[-_][\w-]{16,}/;
const ID = /^[\x21-\x7e]+$/;
const HASH = /^sha256:[\da-f]{32}$/;

/** The home-made formats take a session's id from a field that apps also use for their sign-in. */
const SECRET_SESSIONS = ['status-board', 'step-stream', 'polled-trace'];

/** A tool's or a model's name, if it may be kept. Words with spaces, or in a script that has none, may be the user's. */
export function keptName(name: string): string | undefined {
  return name.length <= LIMITS.name && NAME.test(name) && !PERSONAL.test(name) && !CREDENTIAL.test(name)
    ? name
    : undefined;
}

/** An id as it is, or its hash if it may be a secret or someone's words. */
export function keptId(id: string): string {
  return id.length <= LIMITS.id && ID.test(id) && !CREDENTIAL.test(id) ? id : hashOf(id);
}

/** A session's id, as a hash wherever its protocol may have taken a credential for it. A second pass changes nothing. */
export function keptSessionId(protocol: string, id: string): string {
  const isOurs = /^page(-[\da-z]{1,16})?$/.test(id) || HASH.test(id);
  return SECRET_SESSIONS.includes(protocol) && !isOurs ? hashOf(id) : id;
}

function hashOf(text: string): string {
  return `sha256:${bytesToHex(sha256(utf8ToBytes(text))).slice(0, 32)}`;
}
