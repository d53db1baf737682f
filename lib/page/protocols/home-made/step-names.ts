const NAMES = {
  proposed: 'propose proposed proposal',
  checked: 'check checked policy guard decision verdict allowed approved refused denied blocked approval_required',
  run: 'run ran execute executed execution result',
  done: 'done final finish finished complete completed end answer',
  failed: 'error failed',
};

export type Step = keyof typeof NAMES;

/** What a step stream may call each of its steps, after any `tool_`, `call.` or the like. */
export const STEPS = new Map(
  Object.entries(NAMES).flatMap(([step, names]) => names.split(' ').map((name) => [name, step as Step])),
);
