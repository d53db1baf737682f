import Papa from 'papaparse';
import type { Span } from '../../model/timeline';
import { kindOf, nestedRuns, type NestedRun } from './nest';
import type { Pieces, Source } from './source';

type Cell = string | number | boolean | undefined;

/** With no span, the row is the run's own. */
const COLUMNS: Record<string, (row: NestedRun & { span?: Span }) => Cell> = {
  origin: ({ session }) => session.origin,
  protocol: ({ session }) => session.protocol,
  session_id: ({ session }) => session.id,
  parent_id: ({ session }) => session.parentId,
  session_name: ({ session }) => session.name,
  session_title: ({ session }) => session.title,
  run: ({ number }) => number,
  model: ({ run }) => run.model,
  kind: ({ span }) => (span ? kindOf(span) : 'run'),
  tool: ({ span }) => span?.tool,
  outcome: ({ run, span }) => (span ?? run).outcome,
  started_at: ({ run, span: { startMs } = { startMs: 0 } }) =>
    startMs === undefined ? undefined : new Date(run.startedAt + startMs).toISOString(),
  start_ms: ({ span }) => (span ? span.startMs : 0),
  duration_ms: ({ run, span }) => (span ?? run).durationMs,
  timing: ({ span }) => span?.timing,
  call_id: ({ span }) => span?.callId,
  attempt: ({ span }) => span?.attempt,
  batched: ({ span }) => span?.batched,
  open: ({ run, span }) => (span ? span.open : run.outcome === 'running' || undefined),
  input_tokens: ({ run, span }) => (span ? undefined : run.inputTokens),
  output_tokens: ({ run, span }) => (span ? undefined : run.outputTokens),
  joined: ({ run }) => run.joined,
  inferred: ({ run }) => run.inferred,
  rough: ({ run }) => run.rough,
  unchecked: ({ span }) => span?.unchecked,
  run_id: ({ run }) => run.id,
  cached_tokens: ({ run, span }) => (span ? undefined : run.cachedTokens),
  cost_usd: ({ run, span }) => (span ? undefined : run.cost),
  reasoning_tokens: ({ run, span }) => (span ? undefined : run.reasoningTokens),
};

/** What a spreadsheet would evaluate. Wider than the library's own pattern, which misses text with a line break. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** One row for each run, followed by one for each of its spans. */
export async function* csvOf(source: Source): Pieces {
  // Without the byte-order mark, Excel reads the file in the system's legacy encoding.
  yield Papa.BYTE_ORDER_MARK + linesOf([Object.keys(COLUMNS)]);
  for await (const nested of nestedRuns(source)) {
    const rows = [undefined, ...nested.run.spans].map((span) => ({ ...nested, span }));
    yield linesOf(rows.map((row) => Object.values(COLUMNS).map((cell) => cell(row))));
  }
}

function linesOf(rows: Cell[][]): string {
  const quotes = (cell: Cell): boolean => typeof cell === 'string';
  return `${Papa.unparse(rows, { quotes, escapeFormulae: FORMULA })}\r\n`;
}
