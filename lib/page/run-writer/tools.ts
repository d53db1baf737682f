// What can be told of a tool from its name, and of a call from the shape of its result.
import { parseJson } from '../../model/json';

const PERSON = '(the_)?(user|human)';
const REQUEST = '(confirmation|approval|permission|clarification|consent)';
const QUESTION_TOOL = new RegExp(
  [
    '^(ask|question|human)$',
    '^ask_(follow_?up_|clarifying_)?questions?$',
    `(^|_)ask_${PERSON}(_|$)`,
    `(^|_)(ask|request)_(for_)?(${PERSON}_)?${REQUEST}$`,
    `^((ask|request|get)_(for_)?)?${PERSON}_(input|${REQUEST})$`,
  ].join('|'),
);

/** Whether a tool's work is to put a question to the user. `ask_user` is one, and `generateQuestions` is not. */
export function isQuestionTool(name: unknown): boolean {
  if (typeof name !== 'string') return false;
  return QUESTION_TOOL.test(
    name
      .slice(0, 200)
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/[\W_]+/g, '_')
      .toLowerCase(),
  );
}

/** A longer result is not an error message, and is not worth parsing. */
const LONGEST_ERROR = 20_000;

/** Whether a tool's own result, or the JSON of it, says that it failed, by any of the common conventions. */
export function isErrorResult(output: unknown): boolean {
  const result = typeof output === 'string' && output.length < LONGEST_ERROR ? parseJson(output) : output;
  if (typeof result !== 'object' || !result) return false;
  const { isError, is_error, error, status, success, ok, exitCode, exit_code } = result as Record<string, unknown>;
  const code = exitCode ?? exit_code;
  return (
    isError === true ||
    is_error === true ||
    success === false ||
    ok === false ||
    status === 'error' ||
    (typeof code === 'number' && code > 0) ||
    (typeof error !== 'number' && Boolean(error))
  );
}
