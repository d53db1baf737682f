import type { Run } from '../../lib/model/timeline.ts';

/** A run's calls and approvals in order, as `tool bash ok` and `approval bash`. */
export const callsOf = (run: Run) =>
  run.spans
    .filter(({ kind }) => kind === 'tool' || kind === 'approval')
    .map(({ kind, tool, outcome }) => [kind, tool, outcome].filter(Boolean).join(' '));

export const toolSpansOf = (run: Run) => run.spans.filter(({ kind }) => kind === 'tool');
