// What an event from the server means, by the words that most agents use. No harness's own names belong here.
import { isQuestionTool } from '../../../model/fold/questions';
import type { Decision, RunEnding } from '../../../model/signal';
import { endingOf } from '../../decoding/endings';
import { allIn, firstIn, textIn, wordsOf, type WireEvent } from './events';

/** `isSure` means that an app with no agent would not say it. */
export type Meaning = { isSure?: boolean } &
  /** `isState` means that it tells how things stand, and may do so again. */
  (
    | { is: 'start'; isState?: boolean }
    | { is: 'model'; phase?: 'reasoning' | 'output'; isPiece: boolean; isError?: boolean }
    | { is: 'compaction' | 'compacted' | 'retry' }
    | { is: 'call'; call?: string; tool?: string; stage: 'writing' | 'written' | 'running'; isPending?: boolean }
    | { is: 'result'; call?: string; tool?: string; failed?: boolean }
    | { is: 'ask'; id?: string; call?: string; tool?: string; question?: boolean; vague?: boolean; isState?: boolean }
    | { is: 'answer'; ids: string[]; decision: Decision; vague?: boolean }
    /** With `isPart`, it may be only a message or a request that has ended. */
    | { is: 'end'; ending: RunEnding; isPart?: boolean }
  );

export const isWork = (meaning: Meaning): boolean =>
  meaning.is === 'call' || meaning.is === 'ask' || (meaning.is === 'model' && meaning.isPiece);

/** Matches any of these whole words or phrases. */
export const any = (words: string): RegExp => new RegExp(` (?:${words.replace(/\s*\n\s*/g, '|')}) `);

const APPROVAL =
  any(`permissions?|approvals?|confirm|confirmations?|consent|can use tool|requires action|action required
  pending action|tool (call )?suspended|suspensions?|interrupts?|run paused|plan review`);
const QUESTION = any(`questions?|ask|elicit|elicitation|clarification|clarify|(user|human) input request(ed)?
  input (request|requested|required|needed)|(request|requires?|needs?|awaiting|(wait|waiting)( for| on)?) (user|human|input)
  human input`);
const NOT_ASKING = any(
  `modes?|polic(y|ies)|config|settings?|rules?|list|suggest\\w*|related|follow ?ups?|auto|delta|hook|review(er)? started`,
);
const SETTLED =
  any(`resolved?|repl(y|ied)|respon(d|ded|se)|decided|decision|answer(s|ed)?|approved|granted|allowed|accepted
  denied|denials?|rejected|declined|cancel\\w*|clear(ed)?|expired|time(d )?out|resumed?|result|completed?|closed|removed?
  deleted|dismiss(ed)?|done|finished|filled|submitted|ack`);
const WAITING = any('pending|requested|required|awaiting|waiting|needs?|blocked');
const WAIT_FLAG =
  /^(is|has)?(pending|awaiting|waiting(for|on)?)(user)?(approval|permission|confirmation|question|input|interaction)s?$/;
const YES = any('allow(ed)?|approved?|accept(ed)?|grant(ed)?|confirm(ed)?|proceed|once|always|yes');
const NO = any('deny|denied|reject(ed)?|declined?|refused?|no');

const TOOL = any('tools?|function (call|response)|mcp call|command execution|exec command|file change|web search');
const CALL = any('calls?|called|use|result|execution|invocation');
const WRITING = any('delta|args|streaming|generating|input start(ed)?|preparing');
const RESULT = any('results?|response|output|observation|completed?|finish(ed)?|succe(ss|eded)|done|end(ed)?');
const RUNNING = any('running|in progress|progress|executing|execution|begin');

const REASONING = any('reasoning|thinking|thoughts?|think');
const TEXT = any('text|tokens?|assistant|answer|ai|agent message');
const PIECE = any('delta|chunks?|pieces?|tokens?|partial|stream|streaming');
const NOT_MODEL = any(
  'user|human|system|usage|count|title|summary|terminal|pty|stdout|stderr|log|file|level|auth|status',
);

/** Many servers pass a model's error off as its answer. */
const ERROR_TEXT = /^(API )?Error: |^[\w -]{0,30}error:? \(?[45]\d\d\b/i;

const RUN = any(
  'turn|run|task|execution|session|thread|conversation|agent|lifecycle|workflow|chat|prompt|query|generation',
);
const MESSAGE = any('message|response|stream|reply|completion|assistant');
const PART =
  any(`steps?|node|part|block|item|text|reasoning|thinking|tools?|compact\\w*|title|hook|mcp|sub ?agent|terminal|pty
  file|upload|connection|history|replay|load(ed)?|list|user|setup|sync|subscri\\w+`);
const START = any('start(ed)?|begin|running|busy|working|processing|in ?progress|streaming');
const END = any('end(ed)?|completed?|finish(ed)?|done|final|idle|succe(ss|eded)|result|stop');
const FAILED = any('error|errored|failed|failure|exception');
const STOPPED = any('abort(ed)?|cancel(l?ed)?|interrupted|stopped');
/** Words that only wrap an event. */
const FILLER = / (event|on|status|state|update|updated|changed?|data|system|server|notification|stream)(?= )/g;
const BUSY_FLAG = /^(is)?(busy|running|processing|generating|working)$/;
const REASONS = ['stopreason', 'finishreason', 'endreason', 'lastturnreason', 'reason', 'outcome'];

const OF_AGENT = ['agentid', 'model', 'modelid'];
const CALL_IDS = ['toolcallid', 'tooluseid', 'callid', 'toolid'];
const TOOL_NAMES = ['toolname', 'toolcallname', 'tool', 'functionname'];
const ASK_IDS = [
  'approvalid',
  'permissionid',
  'requestid',
  'questionid',
  'interactionid',
  'interruptid',
  'actionid',
  'id',
];

/** The meanings of one event, and whether the events within it may have their own. */
export function meaningsOf(event: WireEvent): [meanings: (Meaning | undefined)[], isWhole: boolean] {
  const whole = askOf(event) ?? toolOf(event);
  if (whole) return [[whole], true];
  const [turn, wait] = [turnOf(event), waitOf(event)];
  return [turn?.is === 'start' ? [turn, wait] : [wait, modelOf(event), turn], false];
}

/** A field of an event or of one within it. */
const within = (event: WireEvent, keys: string[]): string | undefined =>
  firstIn(event, (each) => textIn(each, ...keys));

export const idsIn = (event: WireEvent): string[] =>
  allIn(event).flatMap((each) => [...ASK_IDS, ...CALL_IDS].flatMap((key) => textIn(each, key) ?? []));

export function decisionIn(event: WireEvent): Decision {
  const words = allIn(event).flatMap(({ label, state, fields }) => [
    label + state,
    ...[...fields].map(([key, value]) => {
      if (/^(allow|approved?|accept(ed)?|confirmed)$/.test(key))
        return value === true ? ' yes ' : value === false ? ' no ' : '';
      return typeof value === 'string' && /^(decision|outcome|reply|response|behavior|optionid|choice)$/.test(key)
        ? wordsOf(value)
        : '';
    }),
  ]);
  return NO.test(words.join('')) ? 'denied' : YES.test(words.join('')) ? 'granted' : 'answered';
}

export const isAboutAsk = (words: string): boolean =>
  (APPROVAL.test(words) || QUESTION.test(words)) && !NOT_ASKING.test(words);

export function askOf(event: WireEvent): Extract<Meaning, { is: 'ask' | 'answer' }> | undefined {
  const { label, state, outer, fields } = event;
  // An app's own event, or an item of a general kind, is named in a field.
  const named = / custom /.test(label) ? textIn(event, 'name') : textIn(event, 'interactionkind', 'requesttype');
  const isListed = label.endsWith(' requests ') && textIn(event, ...TOOL_NAMES) !== undefined;
  const words = label + (named ? wordsOf(named) : '') + (isListed ? 'approval ' : '');
  const isByState = !isAboutAsk(words);
  if (isByState && !isAboutAsk(state)) return undefined;
  if (
    SETTLED.test(isByState ? state : words + state + (event.inner[0]?.state ?? '')) ||
    (/ (remove|delete|resolve|resume)d? /.test(outer) && !isByState)
  )
    return { is: 'answer', ids: idsIn(event), decision: decisionIn(event) };

  const call = within(event, CALL_IDS) ?? (TOOL.test(label) && isByState ? textIn(event, 'id') : undefined);
  const tool = within(event, TOOL_NAMES) ?? (call && textIn(event, 'name'));
  const question =
    (QUESTION.test(words + state) && !APPROVAL.test(words + state)) || fields.has('questions') || undefined;
  const id = isByState ? textIn(event, ...ASK_IDS.slice(0, -1)) : within(event, ASK_IDS);
  const vague = isByState && !call && !id;
  return {
    is: 'ask',
    id: id ?? call,
    call,
    tool,
    question: question ?? (isQuestionTool(tool) || undefined),
    vague,
    isState: isByState || isListed || WAITING.test(state) || / (pending|open) /.test(label),
    isSure: Boolean(call ?? tool) || / human input /.test(label),
  };
}

/** A session's own flag that it waits for the user. */
function waitOf({ fields }: WireEvent): Meaning | undefined {
  const flags = [...fields].filter(([key, value]) => WAIT_FLAG.test(key) && (typeof value !== 'object' || !value));
  if (flags.length === 0) return undefined;
  const set = flags.find(([, value]) => value && value !== 'none');
  if (!set) return { is: 'answer', ids: [], decision: 'answered', vague: true };
  // Only an agent is both busy and waiting for the user.
  const isSure =
    [...fields].some(([key, value]) => value === true && BUSY_FLAG.test(key)) &&
    OF_AGENT.some((key) => fields.has(key));
  return { is: 'ask', vague: true, question: /question|input/.test(set.join()) || undefined, isSure };
}

function toolOf(event: WireEvent): Meaning | undefined {
  const { label, state, outer, fields } = event;
  const marked = textIn(event, ...CALL_IDS);
  const named = textIn(event, ...TOOL_NAMES);
  const isItem = named && ((label === ' ' && TOOL.test(outer)) || (REASONING.test(label) && fields.has('toolinput')));
  if (!TOOL.test(label) && !isItem && !(marked && (named ?? RESULT.test(label)))) return undefined;
  // A list of calls, or of the tools that there are.
  if (!marked && !named && event.inner.some((each) => TOOL.test(each.label) || textIn(each, ...TOOL_NAMES)))
    return undefined;
  const call = marked ?? textIn(event, 'id', 'itemid') ?? within(event, CALL_IDS);
  const kind = /command|file change|web search/.exec(label)?.[0];
  // What follows a colon may be the call's subject.
  const tool = (named ?? textIn(event, 'name'))?.split(/: |：/)[0] ?? kind;
  if (!call && !tool && (!(RESULT.test(label) || fields.has('args')) || event.inner.length > 0)) return undefined;

  const isSure = Boolean(marked) || CALL.test(label) || ['input', 'args', 'toolinput'].some((key) => fields.has(key));
  const own = label + state;
  const words =
    RESULT.test(own) || WRITING.test(own) || state !== ' '
      ? own
      : own + outer.replace(/ (response|result|output)(?= )/g, '');
  const hasOutput = ['output', 'result', 'tooloutput', 'toolresult', 'observation'].some((key) => fields.get(key));
  // The end of a call, or of its input, is only the end of its writing.
  const isWritten =
    / (input|args|arguments) (end|done|complete)/.test(words) ||
    ((/ call end /.test(words) || label.endsWith(' function call ')) && !hasOutput);
  const isReturned = fields.get('role') === 'tool' || / tool result /.test(outer);
  const isOver = isReturned || FAILED.test(words) || STOPPED.test(state) || (RESULT.test(words) && !isWritten);
  if (
    (isOver && !/ (delta|partial|chunk) /.test(words)) ||
    (state === ' ' && (fields.get('end') || (hasOutput && !WRITING.test(words))))
  )
    return { is: 'result', call, tool, isSure, failed: FAILED.test(words) || hasFailed(event) || undefined };
  const stage = WRITING.test(words) && !isOver ? 'writing' : RUNNING.test(words) ? 'running' : 'written';
  return { is: 'call', call, tool, stage, isSure, isPending: WAITING.test(state) };
}

function modelOf(event: WireEvent): Meaning | undefined {
  const { label, outer, fields } = event;
  if (NOT_MODEL.test(label) || / (user|human) /.test(outer) || END.test(label)) return undefined;
  const isBare = label !== ' ' && fields.size === 1 && typeof fields.get('data') === 'string';
  const isPiece = PIECE.test(label + outer) || fields.has('delta') || isBare;
  if (REASONING.test(label) || fields.get('thought') === true || fields.get('reasoningcontent'))
    return { is: 'model', phase: 'reasoning', isPiece, isSure: true };
  const isSure = / (assistant|(text|message) (delta|chunk)|content block) /.test(label + outer);
  const hasText = ['text', 'content', 'delta', 'token', 'data', 'answer', 'chunk', 'message', 'output'].some(
    (key) => typeof fields.get(key) === 'string' && fields.get(key),
  );
  if (!hasText && !(TEXT.test(label) && PIECE.test(label) && !fields.has('delta'))) return undefined;
  const isError = ERROR_TEXT.test(textIn(event, 'text', 'content') ?? '');
  if (label === ' message ' && textIn(event, 'answer')) return { is: 'model', phase: 'output', isPiece, isSure: true };
  if (TEXT.test(label) || / (assistant|model) /.test(outer))
    return { is: 'model', phase: REASONING.test(outer) ? 'reasoning' : 'output', isPiece, isSure, isError };
  // Many formats name a part once, and then send its pieces unmarked.
  return PIECE.test(label) || (label === ' ' && (isPiece || fields.has('text')))
    ? { is: 'model', isPiece, isSure, isError }
    : undefined;
}

function hasFailed({ fields }: WireEvent): boolean {
  const code = fields.get('exitcode');
  const isSet = fields.get('iserror') === true || fields.get('success') === false;
  return isSet || Boolean(fields.get('error')) || (typeof code === 'number' && code > 0);
}

/** A run's beginning or its end. */
function turnOf(event: WireEvent): Meaning | undefined {
  const { label, state, outer, fields } = event;
  const words = label + state;
  if (/ retry(ing)? /.test(words) || fields.get('willretry') === true) return { is: 'retry' };
  if (/ compact(ion|ing)? /.test(words) && (START.test(words) || / compacting /.test(words)))
    return { is: 'compaction' };
  if (/ compact(ion|ed)? /.test(words) && END.test(words)) return { is: 'compacted' };
  const isUsers = event.inner.some((each) => /^ (user|tool result) $/.test(each.label)) && !RUN.test(label);
  if (PART.test(label) || isUsers || fields.has('nodeid') || (PART.test(outer) && !RUN.test(label))) return undefined;

  const isBare = /^ (\w+ )?$/.test(label.replace(FILLER, '')) || / result /.test(label);
  const isRun = RUN.test(label) && !MESSAGE.test(label.replace(' stream ', ' '));
  const value = fields.get('value') ?? fields.get('data');
  const told =
    words +
    (typeof value === 'string' && (isRun || /status|state/.test(label)) && /^\w+$/.test(value) ? wordsOf(value) : '');
  const busy = [...fields].find(
    ([key, each]) => typeof each === 'boolean' && (BUSY_FLAG.test(key) || (key === 'active' && / active /.test(label))),
  )?.[1];
  const reason = textIn(event, ...REASONS);
  const isFinal = fields.get('done') === true || fields.get('final') === true;
  const hasReason =
    endingOf(textIn(event, 'stopreason', 'finishreason', 'finish')?.replace(/([a-z])([A-Z])/g, '$1_$2')) !== 'unknown';
  const isAtRest = (isRun && fields.get('thinking') === false) || label === ' ready ';
  const isNamed = isRun || MESSAGE.test(label) || (isBare && label !== ' ') || /status|state/.test(label);
  const isEnd = isNamed && (END.test(told) || FAILED.test(told) || STOPPED.test(told));

  if (!isEnd && !isFinal && busy !== false && !hasReason && !isAtRest) {
    // An error may be told only as a field of the model's message.
    if (/ (assistant|run) /.test(label) && hasFailed(event))
      return { is: 'end', ending: STOPPED.test(wordsOf(textIn(event, 'name') ?? '')) ? 'stopped' : 'failed' };
    const isSure = / (turn|task|run|agent) start/.test(label);
    const isBusy = busy === true || (isRun && fields.get('thinking') === true) || (isNamed && START.test(told));
    return isBusy ? { is: 'start', isSure, isState: !START.test(label) && state !== ' start ' } : undefined;
  }
  const why = endingOf(reason?.replace(/([a-z])([A-Z])/g, '$1_$2') ?? textIn(event, 'finish'));
  if (why === 'calls' || why === 'continues') return undefined;
  const isStopped = STOPPED.test(told) || why === 'aborted' || why === 'stopped' || fields.get('aborted') === true;
  const isFailed =
    FAILED.test(told) || why === 'failed' || hasFailed(event) || event.inner.some((each) => each.label === ' error ');
  const isOfRequest = /^ (success|result) $/.test(label);
  const isPart = !isFinal && busy !== false && (!isEnd || isOfRequest || (!isRun && MESSAGE.test(label)));
  return { is: 'end', ending: isStopped ? 'stopped' : isFailed ? 'failed' : 'completed', isPart };
}
