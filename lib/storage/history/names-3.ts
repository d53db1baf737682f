// The rules of `lib/model/names.ts` as they were at version 3 of the database. Its migration must always give the same
// result, so this copy never changes.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

const SECRETS = [
  /eyJ[\w-]{10,}\.|AIza[\w-]{20}|AKIA[A-Z\d]{16}/,
  /(?<![a-z])([sprg]k|gsk|hf|r8|xai|pplx|nvapi|gh[pousr]|github_pat|glpat|xox[abp])[-_][\w-]*[a-z\d]{16}/i,
  /(?=[a-z\d]{33})([a-z]*\d+(?=[a-z])){3}/i,
];
const ADDRESSES = [
  /:\/\/|\bwww\.|[?&]\w+=|\w\.(com|org|net|io|co|cn|dev|ai|app)\//i,
  /\S@[\p{L}\d-]+\.\p{L}{2}/u,
  /(\d+\.){3}\d|\+\d{7}|(?<!\d)(?!20\d{12}\b)\d{9}|(\d{3}\)?[ .-]\d*){2}\d{3}|^[\d .+-]{7,}$/,
];
const PATHS = [
  /(^|[^\p{L}\p{M}\d])\/\S|\\|\b(home|Users)\/.+\//u,
  /\/.*\.(txt|md|pdf|docx?|xlsx?|csv|json|ya?ml|[jt]sx?|py|html|png|jpe?g|env|gguf|bin|safetensors)$/i,
];
const CONTROL = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/u;
const NO_NAME = [CONTROL, ...SECRETS, ...ADDRESSES, ...PATHS];

export function keptName(text: string): string | undefined {
  const name = text.trim();
  return name && name.length <= 120 && !NO_NAME.some((form) => form.test(name)) ? name : undefined;
}

export function keptModel(text: string): string | undefined {
  return keptName(text) ?? (text.includes('://') ? undefined : keptName(text.split(/[\\/]/).at(-1)!));
}

const HASH = /^sha256:[\da-f]{32}$/;
const PAGE = /^~?page(-[\da-z]{1,16})?/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi;
const RANDOM = [
  /^(?=.*[a-f].*[a-f])[\da-f]{16,32}$/i,
  /^(?=\d*[a-f])[\da-f]{12}[\da-zA-Z]{14}$/,
  /^(?=(.*\d[a-zA-Z]){2})(?!.*([a-z]{7}|\d{9}))[\da-zA-Z]{8,32}$/,
];
const COUNTER = /^([a-z]?\d*|(?=.*\d)[\da-f]{1,7})$/i;
const LABEL =
  /^(agent|subagent|main|dashboard|session|thread|chat|run|call|tool|ai|sdk|openai|responses|anthropic|gemini|ollama)$/;
const WORD = /^[a-z]{1,12}\d*$/i;

function isPlainId(id: string): boolean {
  if (id.length > 200 || SECRETS.some((form) => form.test(id))) return false;
  const parts = id
    .replace(PAGE, 'a')
    .replace(UUID, 'a')
    .split(/[-_:/.#?]/);
  const rest = parts.filter((part) => !RANDOM.some((form) => form.test(part)));
  const hasPrefix = rest[0] === parts[0] && WORD.test(parts[0]!) && !LABEL.test(parts[1] ?? '');
  return (
    rest.join('').replace(/\D/g, '').length <= 6 &&
    rest.every((part, index) => COUNTER.test(part) || LABEL.test(part) || (index === 0 && hasPrefix))
  );
}

export function keptId(id: string): string {
  return HASH.test(id) || isPlainId(id) ? id : hashOf(id);
}

const SECRET_SESSIONS = ['status-board', 'step-stream', 'polled-trace'];

export function keptSessionId(protocol: string, id: string): string {
  const isOurs = id.replace(PAGE, '') === '' || HASH.test(id);
  return SECRET_SESSIONS.includes(protocol) && !isOurs ? hashOf(id) : keptId(id);
}

function hashOf(text: string): string {
  return `sha256:${bytesToHex(sha256(utf8ToBytes(text))).slice(0, 32)}`;
}
