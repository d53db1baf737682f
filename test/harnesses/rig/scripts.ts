/** Put in every prompt, thought, answer, argument, result, error and title, so that a leak is one search away. */
export const MARKER = 'CANARY-7f3a91';

/** A tool call in no harness's terms. Each driver says how its harness spells it. */
export type Call =
  | { kind: 'work'; ms: number; fails?: boolean; needsApproval?: boolean }
  | { kind: 'question' }
  | { kind: 'subagent'; script: string };

/** One model request. The phases play in this order; times are in milliseconds. */
export interface Step {
  /** HTTP statuses with which to refuse the first attempts. */
  refusals?: number[];
  silence?: number;
  reasoning?: number;
  text?: number;
  /** The time from one token to the next. */
  token?: number;
  calls?: Call[];
  /** How long each call's arguments take to write. */
  writing?: number;
}

const work = (ms: number, more = {}): Call => ({ kind: 'work', ms, ...more });
const ANSWER: Step = { silence: 600, text: 600 };
const LONG: Step = { silence: 600, reasoning: 130_000, token: 25, text: 100 };
const REFUSAL: Step = { refusals: Array(20).fill(400) };

export const SCRIPTS = {
  hello: [{ text: 100 }],
  plain: [{ silence: 1200, reasoning: 1200, text: 1000 }],
  tool: [{ silence: 600, reasoning: 800, text: 700, calls: [work(1500)], writing: 700 }, ANSWER],
  /** As `tool`, slowly enough for a page to draw each part. */
  unhurried: [
    { silence: 2500, reasoning: 2500, text: 2500, calls: [work(3000)] },
    { silence: 2000, text: 2000 },
  ],
  parallel: [{ silence: 400, calls: [work(1300), work(400), work(1000), work(700)] }, ANSWER],
  failure: [{ silence: 400, calls: [work(600, { fails: true })] }, ANSWER],
  approval: [{ silence: 400, calls: [work(2300, { needsApproval: true })] }, ANSWER],
  /** Leaves time to move to another session before it asks. */
  lateApproval: [{ silence: 5000, calls: [work(600, { needsApproval: true })] }, ANSWER],
  question: [{ silence: 400, calls: [{ kind: 'question' }] }, ANSWER],
  retry: [{ refusals: [503], silence: 600, reasoning: 600, text: 600 }],
  error: [REFUSAL],
  slowError: [{ silence: 4000, calls: [work(200)] }, REFUSAL],
  /** ADK counts the text and the call as two steps. */
  lateError: [{ silence: 1000, text: 1000, calls: [work(1000)] }, REFUSAL, REFUSAL],
  subagent: [{ silence: 400, calls: [{ kind: 'subagent', script: 'errand' }] }, ANSWER],
  /** A harness may hold the quick call's result until the subagent's has come. */
  uneven: [{ silence: 400, calls: [{ kind: 'subagent', script: 'errand' }, work(30)] }, ANSWER],
  /** A call that ends, and then one that is held. */
  twoSteps: [{ calls: [work(200)] }, { calls: [work(Infinity)] }, ANSWER],
  delegation: [{ silence: 400, calls: [{ kind: 'subagent', script: 'approval' }] }, ANSWER],
  /** The subagent outlasts its parent's answer, where it works in the background. */
  background: [{ silence: 400, calls: [{ kind: 'subagent', script: 'held' }] }, ANSWER],
  errand: [{ silence: 400, calls: [work(800)] }, ANSWER],
  /** A tool that runs until the test lets it go, to stop, reload or switch in the middle of. */
  held: [{ silence: 400, calls: [work(Infinity)] }, ANSWER],
  /** A call that fails, text and a call that is held, for the overlay to find room among. */
  crowded: [{ calls: [work(200, { fails: true })] }, { text: 3000, calls: [work(Infinity)] }, ANSWER],
  /** Long enough to reach full heat. */
  slow: [{ silence: 4000, reasoning: 20_000, calls: [work(Infinity)] }, ANSWER],
  /** Minutes at 40 tokens a second, for a hidden tab to fall behind in. */
  long: [LONG],
  longThenApproval: [{ ...LONG, calls: [work(300, { needsApproval: true })] }, ANSWER],
} satisfies Record<string, Step[]>;

export type ScriptName = keyof typeof SCRIPTS;

/** `play` tells one playing of a script from the next. A subagent's play is its parent's plus `.sub`. */
export const promptFor = (script: string, play: string) => `play ${script} as ${play} ${MARKER}`;

/** Reads the last prompt in a message: some harnesses join one that failed to the next. */
export function readPrompt(text: string): { steps: Step[]; play: string } | undefined {
  const [, script, play] = /.*play (\w+) as ([\w.]+)/s.exec(text) ?? [];
  return script && play ? { steps: SCRIPTS[script as ScriptName], play } : undefined;
}
