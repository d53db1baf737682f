// Two frames of an unknown format are alike if they differ only in what was written, and when.

const PROSE = 'text|content|delta|token|answer|thinking|reasoning\\w*';
/** These may also hold a status, or a whole event. */
const CARRIERS = '(?:data|chunk)(?!": ?"(?:\\{|\\w+"))';
/** An error's message stays, since it may be how the run fails. */
const WRITTEN = `(${PROSE}|${CARRIERS})": ?"(?![^"]{0,30}rror)(?:[^"\\\\]|\\\\.)+`;
const STAMP = '(?:seq|sequence\\w*|offset|ts|time|timestamp|created\\w*|uuid|event_?[iI]d)": ?(?:"[^"]*"|[\\d.]+)';
const VARYING = new RegExp(`"(?:${WRITTEN}|${STAMP})`, 'g');
/** A longer frame is quicker to parse than to search. */
const LONGEST = 2000;

export const tokenOf = (text: string, name = ''): string | undefined =>
  text.length < LONGEST ? `${name} ${text.replace(VARYING, '$1')}` : undefined;
