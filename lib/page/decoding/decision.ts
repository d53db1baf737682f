import type { Decision } from '../../model/signal';

const YES =
  /^(true|"y(es)?")$|"(approved?|accept(ed)?|confirm(ed)?)"(?!:)|"(approved?|accept(ed)?|confirm(ed)?)":true/i;
const NO = /^(false|"no?")$|"(reject(ed)?|deny|denied)"(?!:)|"(approved?|accept(ed)?|confirm(ed)?)":false/i;

/** What an answer means where each app chooses its own form. Only a plain yes or a plain no is a decision. */
export function decisionOf(answer: unknown): Decision {
  const text = JSON.stringify(answer) ?? '';
  const isYes = YES.test(text);
  return isYes === NO.test(text) ? 'answered' : isYes ? 'granted' : 'denied';
}
