/** What goes wrong if `from`, in this file of `lib`, is written as `to`. */
export type Break = [fault: string, file: string, from: string, to: string];

const [SESSION, STEPS, ENDINGS, KEYS, LIVE, FOLD, CLOCK] = [
  'model/fold/session.ts',
  'model/fold/steps.ts',
  'model/fold/endings.ts',
  'model/fold/keys.ts',
  'model/fold/live-run.ts',
  'model/fold/fold.ts',
  'model/fold/harness-clock.ts',
] as const;

/** By the rule that they break. */
export const BREAKS: Record<string, Break[]> = {
  Prompts: [
    ['a prompt ends the open run', SESSION, 'if (!isBusy || signal.reply)', 'if (true)'],
    ['a second reply ends the first', SESSION, 'if (isCarried || each.run.end)', 'if (each.run.end)'],
    ['a queued prompt is forgotten', SESSION, 'this.#pending++;', ''],
    ['an answer goes to the latest run', SESSION, 'if (awaiting) return awaiting;', ''],
  ],
  Continuing: [
    ['a request does not reopen a run', FOLD, " || signal.type === 'resume'", ''],
    ['work after an end is dropped', SESSION, 'hasEnded(live.run) && this.#isNews(live, signal)', 'false'],
    [
      'a run with no prompt is dropped',
      SESSION,
      "type === 'start' || type === 'state') return this.#begin(signal)",
      "type === 'start') return undefined",
    ],
    ['the time before "continue" is the model\'s', STEPS, 'this.#enter(undefined, run.activeAt);', ''],
  ],
  Calls: [
    ['an id that is used again is the same call', KEYS, 'isNew ? use + 1 : use', 'use'],
    ['with no id, the newest call ends first', KEYS, 'const oldest = named.find(', 'const oldest = named.findLast('],
    ['with no id, any tool will do', KEYS, 'tool === undefined || each.tool === tool', 'true'],
    ["a replay's ids are not counted", KEYS, '(begins && !signal.snapshot && before.hasEnded)', 'false'],
    ['a call that the model has passed stays in the way', KEYS, 'isNews ? passed : []', '[] as typeof passed'],
    ['a call starts before its batch is written', STEPS, 'if (tentative) this.#startBatch();', ''],
  ],
  'Open calls at the end': [
    ['the call has succeeded', 'model/spans.ts', "isStopped ? outcome : 'unknown'", "isStopped ? outcome : 'ok'"],
    ['its result is always waited for', ENDINGS, 'run.calls.some(isDue)', 'run.calls.length > 0'],
    ['its result is never waited for', ENDINGS, 'run.calls.some(isDue)', 'false'],
    [
      'a close with no finish has completed',
      ENDINGS,
      "how === 'timeout' ? 'failed' : 'unknown'",
      "how === 'timeout' ? 'failed' : 'completed'",
    ],
  ],
  Bounds: [
    [
      'a result that is held in order is exact',
      STEPS,
      "step.bound === 'order' ? HELD_MS.order",
      "step.bound === 'order' ? -1",
    ],
    ["a batch's results are exact", STEPS, "step.bound === 'batch' || ", ''],
    ['a time that may hold an approval is exact', STEPS, "step.bound === 'always' || ", ''],
    ['an approval whose answer went unheard is exact', STEPS, 'this.#closeAsk(ask, now, true);', ''],
    ['a call that ran alone is a bound', STEPS, '(call.isParallel && isHeld)', 'isHeld'],
  ],
  'Whose word': [
    ["every abort is the user's", ENDINGS, 'run.isStopping || run.isRefused', 'true'],
    ['a stop is forgotten', ENDINGS, 'run.isStopping = true;', ''],
    ["the page's abort is no stop", ENDINGS, "WAIT_MS.rejoin : 0, 'stopped')", "WAIT_MS.rejoin : 0, 'failed')"],
    ["a result's shape beats the wire's mark", 'page/decoding/error-shape.ts', '(!isMarked || ', '(true || '],
    [
      "a tool's name beats the wire's mark",
      STEPS,
      'question ?? isQuestionTool(fields.tool)',
      'isQuestionTool(fields.tool)',
    ],
    [
      'the usual finish takes an error back',
      ENDINGS,
      'if (!isCutShort(run.finish)) run.finish = ending;',
      'run.finish = ending;',
    ],
  ],
  'Needs you': [
    ['a question is a tool that runs', STEPS, ' && isQuestionTool(tool);', ' && false;'],
    ["a provider's tool asks the user", STEPS, "call.runBy !== 'provider' && ", ''],
    ['an approval ends with its reply', ENDINGS, 'if (run.asks.length > 0) return true;', ''],
    [
      "an approval is its tool's time",
      STEPS,
      'start: undefined, seemed: undefined, tentative',
      'seemed: undefined, tentative',
    ],
    [
      "a question's reported time is its tool's",
      STEPS,
      'ask?.question ? undefined : step.durationMs',
      'step.durationMs',
    ],
  ],
  'Unknown items': [
    ['the phase goes on', FOLD, "if (signal.type === 'unknown') steps.endOutput();", ''],
    [
      'they are not counted',
      'page/decoding/doubts.ts',
      "if (times) host.notice({ notice: 'unknown'",
      "if (false) host.notice({ notice: 'unknown'",
    ],
    ['a nested one is passed over', 'page/protocols/harnesses/dsh/chunks.ts', 'say.unknown(blockType)', 'undefined'],
  ],
  Usage: [
    ["a run's total is added up", FOLD, 'largest(run.usageTotal, signal)', 'added(run.usageTotal ?? {}, signal)'],
    ["a request's counts are not added", FOLD, 'added(run.usage, signal)', 'largest(run.usage, signal)'],
    ["a session's total is its run's", SESSION, '...less(signal, live.usageBefore), ', ''],
    [
      'counts are a key',
      KEYS,
      'signal.id && `${signal.type} ${signal.id}`',
      "signal.type === 'usage' ? `usage ${signal.input} ${signal.output}` : signal.id && `${signal.type} ${signal.id}`",
    ],
    ['input leaves out the cache', 'page/decoding/facts.ts', 'counts.input = input + cache', 'counts.input = input'],
    [
      'output leaves out reasoning',
      'page/decoding/facts.ts',
      'counts.output = output + thought',
      'counts.output = output',
    ],
  ],
  Time: [
    ["the harness's clock may leap ahead", CLOCK, 'delay < this.#leastDelay', 'false'],
    ['an effect may come before its cause', LIVE, 'timeOf(signal) < (causeAt ?? run.startedAt) - STEP_MS', 'false'],
    ["our own clock's step is not passed on", CLOCK, 'this.#shift += byMs', 'return'],
    [
      'the tab that heard later is believed',
      'model/journal/journal.ts',
      'signal.at < known.at - SAME_TIME_MS',
      'signal.at > known.at',
    ],
  ],
  Claims: [
    [
      '{"type":"start"} is an agent',
      'page/protocols/open/ai-sdk/index.ts',
      '!isOurs && !held && START.test(frame.text)) return void (held = frame.json<Chunk>())',
      '!isOurs && START.test(frame.text)) yield begin()',
    ],
    [
      'a path alone is an agent',
      'page/protocols/harnesses/mastra/index.ts',
      'if (!session || !subscribed) return say.RELEASE;',
      'if (!session || !subscribed) return [say.speaksOf(page.id), say.PROMPT];',
    ],
  ],
  Fences: [
    ['a replay passes them', 'model/journal/fences.ts', 'return signal.replayed || (', 'return !signal.replayed && ('],
    ['a start that is dated back passes them', 'model/journal/fences.ts', '!signal.backdated', 'true'],
    [
      'a pause keeps out all that follows',
      'model/journal/fences.ts',
      'to < fence.from || from > fence.to',
      'to < fence.from',
    ],
    [
      'the rest of a deleted run is dropped',
      'model/journal/enter.ts',
      '(local === undefined || !isStep(signal))',
      'true',
    ],
    ['what was open is not asked for', 'model/journal/enter.ts', 'return isRest;', 'return false;'],
  ],
};
