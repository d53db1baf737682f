// Server-sent steps: a call is proposed, checked (allowed, approval required or refused), and run in so many ms.
import { LIMITS } from '../../../model/limits';
import { keptName, keptTitle } from '../../../model/names';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { isPost, type Protocol } from '../protocol';
import { field, msOf, REFUSED, resultOf, sessionOf, toolOf, word, type Fields } from './fields';
import { STEPS } from './step-names';

const NEEDS_APPROVAL = /approval|confirm|pending/i;
const PREFIX = /^((tool|call|step|action|policy)[._:-])+/;
/** How many steps are held while it is not known whether they are an agent's. */
const MOST_HELD = 50;

/** A later step may name it by its id, by its tool, or not at all. */
interface Proposal {
  call: string;
  tool: string;
  needsApproval?: boolean;
}

interface Said {
  /** The step's name as it came, and without its prefix. */
  label: string;
  name: string;
  fields: Fields | undefined;
  age: number;
}

const VERDICTS = {
  ask: (call: string): Facts => say.ask(call, { call }),
  denied: (call: string): Facts => say.result(call, { outcome: 'denied' }),
  allowed: (call: string): Facts => [say.answer(undefined, 'granted', { call }), say.running(call)],
};

export const stepStream: Protocol = {
  id: 'step-stream',
  name: 'Step stream',
  patterns: { text: /propos/, eventNames: ['step', ...STEPS.keys()] },
  decoder(page) {
    let count = 0;
    let proposals: Proposal[] = [];
    let session = page.session;
    /** The address that has shown itself to be an agent's. */
    let agentPath: string | undefined;
    /** An approval can end one stream, and the next carries on with the same calls. */
    const isCarriedOn = (): boolean => proposals.some(({ needsApproval }) => needsApproval);

    return (link) => {
      if (link.via !== 'eventsource' && link.via !== 'fetch' && link.via !== 'xhr') return undefined;
      const held: Said[] = [];
      let named = link.url.searchParams.get('session') ?? undefined;
      /** This stream has had steps since its latest `done`. */
      let hasSteps = false;

      function begin(agoMs: number): Facts {
        if (hasSteps) return undefined;
        hasSteps = true;
        if (isCarriedOn()) return [say.reply(session), say.RESUME];
        [proposals, session] = [[], named ?? page.session];
        // A stream that was opened with GET may have been idle for hours.
        return [say.reply(session), say.about({ agoMs: isPost(link) ? link.age() : agoMs }, say.PROMPT)];
      }

      function* read(said: Said): Iterable<Facts> {
        const { name, fields, age } = said;
        const [step, agoMs] = [STEPS.get(name), link.age() - age];
        const [tool, id] = [toolOf(fields) ?? toolOf(fields?.call), word(fields, 'callid toolcallid id')];
        const own = proposals.find(({ call }) => call === id) ?? proposals.find((each) => !tool || each.tool === tool);

        if (step === 'proposed' && tool) {
          yield begin(agoMs);
          const call = id ?? `step-${count++}`;
          proposals = [...proposals.slice(1 - LIMITS.openCalls), { call, tool }];
          // Unless the proposal says that it is a tool's, its name is a free title.
          yield say.about({ agoMs }, say.writing(call, showsAnAgent(said, []) ? tool : keptTitle(tool)));
        } else if (own && (step === 'checked' || step === 'run' || (step === 'failed' && (id ?? tool)))) {
          yield begin(agoMs);
          const verdict = step === 'checked' ? verdictOf(said) : undefined;
          own.needsApproval = verdict === 'ask';
          if (!verdict || verdict === 'denied') proposals = proposals.filter((other) => other !== own);
          const result = { ...(step === 'failed' ? { failed: true } : resultOf(fields)), durationMs: msOf(fields) };
          yield say.about({ agoMs }, verdict ? VERDICTS[verdict](own.call) : say.result(own.call, result));
        } else if (hasSteps && (step === 'done' || step === 'failed')) {
          hasSteps = false;
          if (step === 'failed') proposals = [];
          yield say.close(step);
        }
      }

      return {
        sent(frame) {
          if (link.url.pathname !== agentPath && frame.text.length > 1e6) return undefined;
          named ??= sessionOf(frame.json());
          return link.url.pathname === agentPath && !isCarriedOn() && begin(0);
        },
        head: ({ type }) => !type.includes('event-stream') && !hasSteps && say.RELEASE,
        closed(how) {
          if (hasSteps && (how === 'aborted' || how === 'timeout')) proposals = [];
          return hasSteps && how === 'ended' && proposals.length === 0 && say.close('done');
        },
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
          if (label === undefined) return undefined;
          const said = { label, name: label.replace(PREFIX, ''), fields, age: link.age() };
          if (held.push(said) > MOST_HELD) held.shift();
          if (showsAnAgent(said, held)) agentPath = link.url.pathname;
          return (hasSteps || link.url.pathname === agentPath || isCarriedOn()) && held.splice(0).map(read);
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

function verdictOf({ name, fields }: Said): keyof typeof VERDICTS {
  const verdict = word(fields, 'decision verdict policy outcome status result') ?? name;
  if (REFUSED.test(verdict)) return 'denied';
  if (NEEDS_APPROVAL.test(verdict) || field(fields, 'approvalrequired requiresapproval') === true) return 'ask';
  return field(fields, 'allowed') === false ? 'denied' : 'allowed';
}
