// Guesses what a frame of an unknown format is about, from the words that most formats use in their keys and types.
import type { Hint } from '../../model/page-events';

/** A frame's type is near its start. Further on there may be a whole conversation, with every kind of step in it. */
const SEARCHED = 700;

const typed = (words: string): string =>
  String.raw`(?:^event: ?|"(?:type|event|kind|stream|role|sessionUpdate)": ?")[\w./:-]*?(?:${words})`;
const TOOL = new RegExp(`${typed('tool|function.?call')}([\\w./:-]*)|"(?:tool_calls|function_?call)": ?\\[?{`, 'i');
const RESULT = new RegExp(
  `${typed('(?:tool|function)[\\w./:-]*(?:result|output|response|error|(?<!input.{0,12})end"|complete|succe|fail)')}|"function_?response": ?{`,
  'i',
);
const OVER = /"(?:phase|status|state)": ?"(?:result|end|done|complete|error|fail|success)/;
const REASONING = new RegExp(
  `${typed('reason|think|thought')}|"(?:reasoning(?:_content)?|thinking)": ?"[^"]|"thought": ?true`,
  'i',
);
const TEXT = new RegExp(typed('text|token|assistant|answer'), 'i');
/** Thoughts are often carried in such a field too. */
const HAS_TEXT = /"(?:text|content)": ?"[^"]/;
const TOOL_NAME = /"(?:tool_?name|tool|name)": ?"([a-z_][\w.-]{0,63})"/i;
/** A `name` from here on would be one of the call's arguments. */
const ARGUMENTS = /"\w*(?:arg|input|param)\w*": ?[{["]/i;
const CALL_ID = /"(?:tool_?)?(?:call|use)_?id": ?"([^"]+)/i;
const SESSION = /"(?:session|thread|conversation|chat)_?(?:id|key)": ?"([^"]+)/i;

/** The ids only tell one conversation, or call, from another. They stay in the page. */
export function hintIn(line: string): Partial<Hint> & { session?: string; id?: string; hasText?: boolean } {
  // The rest of a line that began in an earlier chunk says nothing of its type.
  const head = /^(\w+:|\d*[[{])/.test(line) ? line.slice(0, SEARCHED) : '';
  const session = SESSION.exec(head)?.[1];
  const [call, id] = [TOOL.exec(head), CALL_ID.exec(head)?.[1]];
  if (RESULT.test(head) || (call && OVER.test(head))) return { kind: 'result', session, id };
  if (call) {
    const isBeingWritten = /delta|stream|input.start|arg/i.test(call[1] ?? '');
    const tool = TOOL_NAME.exec(head.split(ARGUMENTS, 1)[0]!)?.[1];
    return { kind: isBeingWritten ? 'data' : 'call', tool, session, id };
  }
  return {
    kind: REASONING.test(head) ? 'reasoning' : TEXT.test(head) ? 'text' : undefined,
    session,
    hasText: HAS_TEXT.test(head),
  };
}
