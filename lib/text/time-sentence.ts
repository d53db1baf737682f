import { breakdown, toolsOf, type Share } from '../model/breakdown';
import type { Run } from '../model/timeline';
import type { SubagentRun } from '../model/waits';
import { t } from './i18n';
import { toolsText } from './run';
import { clockText, durationText } from './time';

const NAMED_TOOLS = 2;

const upTo = (time: string, isBound?: boolean): string => (isBound ? t('spent_upTo', time) : time);

/** Where a run's time went: "41s: 28s in bash, 9s waiting for you, 4s model". The parts add up to the whole. */
export function timeSentence(run: Run, subagents: SubagentRun[] = []): string {
  const shares = breakdown(run, subagents);
  const tools = shares.filter(({ kind }) => kind === 'tool');
  const others = toolsOf(tools.slice(NAMED_TOOLS)).length > 1 ? tools.slice(NAMED_TOOLS) : [];
  const isRestBound = others.some(({ isBound }) => isBound);
  const wording = (share: Share): ((time: string) => string) => {
    const { kind, tool, among, isBound } = share;
    if (others.includes(share)) return (time) => t('spent_otherTools', upTo(time, isRestBound), toolsOf(others).length);
    if (tool || among) return (time) => t('spent_tool', upTo(time, isBound), toolsText(toolsOf([share])));
    if (kind === 'tool') return (time) => t('spent_someTool', upTo(time, isBound));
    if (kind === 'approval' || kind === 'retry' || kind === 'compaction' || kind === 'unseen')
      return (time) => t(`spent_${kind}`, time);
    // In a run inferred from the DOM, silence may have been a tool's.
    return (time) => t(kind === 'waiting' && run.inferred ? 'spent_waiting' : 'spent_model', time);
  };
  const parts = [...Map.groupBy(shares, (share) => wording(share)('')).values()]
    .map((group) => ({ say: wording(group[0]!), ms: group.reduce((sum, { ms }) => sum + ms, 0) }))
    .sort((a, b) => b.ms - a.ms);

  const unit = run.durationMs < 999.5 ? 1 : run.durationMs < 9950 ? 100 : run.durationMs < 3_599_500 ? 1000 : 60_000;
  const text = (units: number): string =>
    unit === 100 ? t('unit_seconds', (units / 10).toFixed(1)) : (unit === 1 ? durationText : clockText)(units * unit);
  const total = Math.round(run.durationMs / unit);
  const said = apportion(
    parts.map(({ ms }) => ms / unit),
    total,
  ).flatMap((units, index) => (units > 0 ? [parts[index]!.say(text(units))] : []));
  const whole = run.rough
    ? t('spent_roughly', text(total))
    : run.joined
      ? t('spent_atLeast', text(total))
      : text(total);
  return said.length > 0 ? t('spent_sentence', whole, said.join(t('spent_comma'))) : whole;
}

/** Rounds `amounts` so that they add up to `total`: the largest remainders go up. */
function apportion(amounts: number[], total: number): number[] {
  const whole = amounts.map(Math.floor);
  const spare = total - whole.reduce((sum, each) => sum + each, 0);
  const raised = [...amounts.keys()].sort((a, b) => (amounts[b]! % 1) - (amounts[a]! % 1)).slice(0, spare);
  return whole.map((each, index) => each + Number(raised.includes(index)));
}
