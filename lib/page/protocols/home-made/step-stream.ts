// Server-sent steps: a call is proposed, checked (allowed, approval required or refused), and run in so many ms.
import type { Signal } from '../../../model/signal';
import { cutShort, isPost, type Protocol } from '../protocol';
import { field, msOf, outcomeOf, REFUSED, sessionOf, toolOf, word, type Fields } from './fields';
import { STEPS, type Step } from './step-names';

const NEEDS_APPROVAL = /approval|confirm|pending/i;

interface Call {
  call: string;
  tool: string;
  isAsking?: boolean;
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
    let promptPath: string | undefined;

    return (link) => {
      if (link.via !== 'eventsource' && link.via !== 'fetch' && link.via !== 'xhr') return undefined;
      const emit = (signal: Signal): void => link.emit(session, signal);
      const isAsking = (): boolean => open.some((call) => call.isAsking);
      let named = link.url.searchParams.get('session') ?? undefined;
      let isRunning = false;

      function begin(): void {
        if (isRunning) return;
        isRunning = true;
        promptPath = link.url.pathname;
        if (isAsking()) return emit({ type: 'start' });
        [open, session] = [[], named ?? pageSession];
        // A stream that was opened with GET may have been idle for hours.
        emit({ type: 'prompt', agoMs: isPost(link) ? link.age() : 0 });
      }
      function end(signal: Signal): void {
        if (isRunning) emit(signal);
        isRunning = false;
      }

      return {
        sent(frame) {
          if (link.url.pathname !== promptPath && frame.text.length > 1e6) return;
          named ??= sessionOf(frame.json());
          if (link.url.pathname === promptPath && !isAsking()) begin();
        },
        head({ status, type }) {
          if (status >= 400) end({ type: 'end', outcome: 'failed' });
          if (!type.includes('event-stream')) link.release();
        },
        closed: (how) => end(how === 'ended' && open.every((call) => call.isAsking) ? COMPLETED : cutShort(how)),
        received(frame) {
          const fields = frame.json<Fields>();
          const names = [
            word(fields, 'type event kind'),
            word(fields, 'stage phase'),
            word(fields, 'step'),
            frame.name,
          ];
          const name = names.map(bare).find((each) => STEPS.has(each)) ?? '';
          const step = STEPS.get(name);
          const tool = toolOf(fields) ?? toolOf(fields?.call);
          const id = word(fields, 'callid toolcallid id');
          let own = open.find((other) => other.call === id) ?? open.find((other) => !tool || other.tool === tool);

          if (step === 'proposed' && tool) {
            begin();
            open.push((own = { call: id ?? `${pageSession} ${count++}`, tool }));
            emit({ type: 'call', call: own.call, tool });
          } else if (own && (step === 'checked' || step === 'run' || (step === 'failed' && (id ?? tool)))) {
            begin();
            const signal = step === 'checked' ? verdictOn(own, name, fields) : resultOf(own, step, fields);
            if (signal.type === 'result') open = open.filter((other) => other !== own);
            emit(signal);
          } else if (step === 'done') end(COMPLETED);
          else if (step === 'failed') end({ type: 'end', outcome: 'failed' });
        },
      };
    };
  },
};

const COMPLETED: Signal = { type: 'end', outcome: 'completed' };

function bare(name = ''): string {
  return name.toLowerCase().replace(/^((tool|call|step|action|policy)[._:-])+/, '');
}

function verdictOn(own: Call, name: string, fields: unknown): Signal {
  const { call, isAsking } = own;
  const verdict = word(fields, 'decision verdict policy outcome status result') ?? name;
  const isRefused = REFUSED.test(verdict);
  own.isAsking =
    !isRefused && (NEEDS_APPROVAL.test(verdict) || field(fields, 'approvalrequired requiresapproval') === true);
  if (own.isAsking) return { type: 'ask', id: call, call };
  if (isRefused || field(fields, 'allowed') === false) return { type: 'result', call, outcome: 'denied' };
  return isAsking ? { type: 'answer', id: call, decision: 'granted' } : { type: 'tool', call };
}

function resultOf({ call }: Call, step: Step, fields: unknown): Signal {
  const outcome = step === 'failed' ? 'failed' : (outcomeOf(fields) ?? 'ok');
  return { type: 'result', call, outcome, durationMs: msOf(fields) };
}
