// Server-sent steps: a call is proposed, checked (allowed, approval required or refused), and run in so many ms.
import { keptName, keptTitle } from '../../../model/names';
import { isPost, type Protocol, type RunWriter } from '../protocol';
import { field, msOf, REFUSED, resultOf, sessionOf, toolOf, word, type Fields } from './fields';
import { STEPS } from './step-names';

const NEEDS_APPROVAL = /approval|confirm|pending/i;
const PREFIX = /^((tool|call|step|action|policy)[._:-])+/;
/** How many steps are held while it is not known whether they are an agent's. */
const MOST_HELD = 50;

interface Call {
  call: string;
  tool: string;
}

interface Said {
  /** The step's name as it came, and without its prefix. */
  label: string;
  name: string;
  fields: Fields | undefined;
  age: number;
}

export const stepStream: Protocol = {
  id: 'step-stream',
  name: 'Step stream',
  patterns: { text: /propos/, eventNames: ['step', ...STEPS.keys()].flatMap((name) => [name, `tool_${name}`]) },
  watch(pageSession) {
    let count = 0;
    /** An approval can end one stream, and the next carries on with the same calls. */
    let open: Call[] = [];
    let session = pageSession;
    /** The address that has shown itself to be an agent's. */
    let agentPath: string | undefined;

    return (link) => {
      if (link.via !== 'eventsource' && link.via !== 'fetch' && link.via !== 'xhr') return undefined;
      const held: Said[] = [];
      let named = link.url.searchParams.get('session') ?? undefined;
      let run: RunWriter | undefined;

      function begin(agoMs: number): RunWriter {
        if (run?.isOpen) return run;
        if (link.run(session).isAsking) return (run = link.run(session).stream().start({ joined: true }));
        [open, session] = [[], named ?? pageSession];
        // A stream that was opened with GET may have been idle for hours.
        return (run = link
          .run(session)
          .stream()
          .prompt({ agoMs: isPost(link) ? link.age() : agoMs }));
      }

      function read(said: Said): void {
        const { name, fields, age } = said;
        const [step, agoMs] = [STEPS.get(name), link.age() - age];
        const [tool, id] = [toolOf(fields) ?? toolOf(fields?.call), word(fields, 'callid toolcallid id')];
        const own = open.find((other) => other.call === id) ?? open.find((other) => !tool || other.tool === tool);

        if (step === 'proposed' && tool) {
          const writer = begin(agoMs).with({ agoMs });
          open.push({ call: id ?? `#${count++}`, tool });
          // Unless the proposal says that it is a tool's, its name is a free title.
          writer.call(open.at(-1)!.call, showsAnAgent(said, []) ? tool : keptTitle(tool));
        } else if (own && (step === 'checked' || step === 'run' || (step === 'failed' && (id ?? tool)))) {
          const writer = begin(agoMs).with({ agoMs });
          if (step === 'checked' && readVerdict(writer, own.call, name, fields)) return;
          if (step !== 'checked')
            writer.result(own.call, {
              ...(step === 'failed' ? { failed: true } : resultOf(fields)),
              durationMs: msOf(fields),
            });
          open = open.filter((other) => other !== own);
        } else if (step === 'done' || step === 'failed') run?.done(step);
      }

      return {
        sent(frame) {
          if (link.url.pathname !== agentPath && frame.text.length > 1e6) return;
          named ??= sessionOf(frame.json());
          if (link.url.pathname === agentPath && !link.run(session).isAsking) begin(0);
        },
        head: ({ type }) => (type.includes('event-stream') ? undefined : link.release()),
        closed: (how) => how === 'ended' && open.length === 0 && run?.done('done'),
        received(frame) {
          const fields = frame.json<Fields>();
          const labels = [
            word(fields, 'type event kind'),
            word(fields, 'stage phase'),
            word(fields, 'step'),
            frame.name,
          ];
          const label = labels
            .map((each = '') => each.toLowerCase())
            .find((each) => STEPS.has(each.replace(PREFIX, '')));
          if (label === undefined) return;
          const said = { label, name: label.replace(PREFIX, ''), fields, age: link.age() };
          if (held.push(said) > MOST_HELD) held.shift();
          if (showsAnAgent(said, held)) agentPath = link.url.pathname;
          if (link.url.pathname === agentPath || link.run(session).isAsking) held.splice(0).forEach(read);
        },
      };
    };
  },
};

/**
 * Ordinary apps have proposals, approvals and results too. An agent's step says that it is about a tool or a call, or a
 * proposal of its is run in so many milliseconds.
 */
function showsAnAgent({ label, name, fields }: Said, held: Said[]): boolean {
  const step = STEPS.get(name);
  if (step === 'run') return msOf(fields) !== undefined && held.some((each) => STEPS.get(each.name) === 'proposed');
  if (step !== 'proposed' || !keptName(toolOf(fields) ?? toolOf(fields?.call) ?? '')) return false;
  return (
    /^(tool|call)/.test(label) || field(fields, 'tool toolname call callid toolcallid args arguments') !== undefined
  );
}

/** Returns whether the call goes on. */
function readVerdict(run: RunWriter, call: string, name: string, fields: unknown): boolean {
  const verdict = word(fields, 'decision verdict policy outcome status result') ?? name;
  const needsApproval =
    !REFUSED.test(verdict) &&
    (NEEDS_APPROVAL.test(verdict) || field(fields, 'approvalrequired requiresapproval') === true);
  const isRefused = !needsApproval && (REFUSED.test(verdict) || field(fields, 'allowed') === false);
  if (needsApproval) run.ask(call, { call });
  else if (isRefused) run.result(call, { outcome: 'denied' });
  else if (run.isAsked(call)) run.answer(call, 'granted');
  else run.running(call);
  return !isRefused;
}
