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
export function isQuestionTool(name = ''): boolean {
  const words = name.slice(0, 200).replace(/([a-z])([A-Z])/g, '$1_$2');
  return QUESTION_TOOL.test(words.replace(/[\W_]+/g, '_').toLowerCase());
}
