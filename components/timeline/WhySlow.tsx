import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { toolsOf, type Share } from '../../lib/model/breakdown';
import { runAt } from '../../lib/model/timeline';
import { sum } from '../../lib/reports/stats/usage';
import { t } from '../../lib/text/i18n';
import { toolsText } from '../../lib/text/run';
import { exactText } from '../../lib/text/time';
import { timeSentence } from '../../lib/text/time-sentence';
import { IconButton } from '../ui/Icon';
import { percent } from './axis';
import { causesOf, subagentsIn, type Causes } from './causes';
import { colourOf, nameOf, numberOf, rowLengthText } from './labels';
import { topOf } from './rows';
import type { TimelineState } from './state';
import './why-slow.css';

const NAMED_TOOLS = 4;
/** A held result comes moments after the one that held it. Listed, those moments would read as the call's time. */
const LEAST_BOUND_SHARE = 0.01;

const hasBound = (shares: Share[]): boolean => shares.some(({ isBound }) => isBound);

/** What `work` gives, worked out in a task of its own so that a long run does not hold up the keys. */
function useLater<T>(work: () => T, inputs: unknown[]): T | undefined {
  const [value, setValue] = useState<T>();
  useEffect(() => {
    const timer = setTimeout(() => setValue(work()));
    return () => clearTimeout(timer);
  }, inputs);
  return value;
}

/** Where the time went, in the selected row's run or in the whole session. */
export function WhySlow({ timeline }: { timeline: TimelineState }): JSX.Element {
  const { tree, selected, reveal } = timeline;
  const [isWhole, setIsWhole] = useState(false);
  const run = topOf(selected);
  const runs = isWhole ? tree.runs : [run];
  const now = runs.some(({ isOpen }) => isOpen) ? timeline.now : 0;
  const inputs = [isWhole ? tree : run, now];
  const causes = useLater(() => causesOf(runs, now), inputs);
  const sentence = useLater(() => !isWhole && timeSentence(runAt(run.run, now), subagentsIn(run, now)), inputs);
  const shares = useMemo(() => causes && <Shares {...causes} />, [causes]);
  const [previous, next] = [tree.runs[run.number - 2], tree.runs[run.number]];

  return (
    <section class="card panel why" aria-labelledby="why">
      <h2 id="why">{t('board_why')}</h2>
      {tree.runs.length > 1 && (
        <div class="scope">
          <div class="segments">
            <button aria-pressed={!isWhole} onClick={() => setIsWhole(false)}>
              {t('board_runOf', run.number, tree.runs.length)}
            </button>
            <button aria-pressed={isWhole} onClick={() => setIsWhole(true)}>
              {t('board_allRuns')}
            </button>
          </div>
          <IconButton
            icon="left"
            label={t('board_previousRun')}
            disabled={!previous}
            onClick={() => reveal(previous!)}
          />
          <IconButton icon="right" label={t('board_nextRun')} disabled={!next} onClick={() => reveal(next!)} />
        </div>
      )}
      {sentence && <p class="sentence">{sentence}</p>}
      {runs.some(({ run }) => run.rough) && <p class="caveat">{t(isWhole ? 'board_someRough' : 'run_rough')}</p>}
      {shares}
      {causes && hasBound(causes.tools) && <small>{t('board_bounds')}</small>}
      {causes?.longest[0] && (
        <>
          <h3>{t('board_longest')}</h3>
          <ol class="longest">
            {causes.longest.map((step) => (
              <li key={step.id}>
                <button class="quiet" onClick={() => reveal(step)}>
                  <i class="swatch" data-kind={colourOf(step.span)} />
                  <span>
                    {nameOf(step)} <small>{numberOf(step)}</small>
                    {step.parent.parent && <small> {nameOf(step.parent)}</small>}
                    {isWhole && <small> {nameOf(topOf(step))}</small>}
                  </span>
                  <span>{rowLengthText(step, now)}</span>
                </button>
              </li>
            ))}
          </ol>
        </>
      )}
    </section>
  );
}

function Shares({ totalMs, kinds, tools: all }: Causes): JSX.Element {
  const tools = all.filter(({ isBound, ms }) => !isBound || ms >= LEAST_BOUND_SHARE * all[0]!.ms);
  const rest = toolsOf(tools.slice(NAMED_TOOLS)).length > 1 ? tools.slice(NAMED_TOOLS) : [];
  const named = tools.slice(0, tools.length - rest.length);
  const largest = Math.max(...kinds.map(({ ms }) => ms));
  const line = (kind: string, name: string, ms: number, isBound?: boolean, isPart = false): JSX.Element => (
    <tr key={`${isPart} ${isBound} ${name}`} class={isPart ? 'part' : undefined} data-kind={kind}>
      <th scope="row" title={name}>
        {!isPart && <i class="swatch" />}
        {name}
      </th>
      <td>
        <i class="amount" style={{ width: percent(ms / largest) }} />
      </td>
      <td class="number">{(isBound ? '≤ ' : '') + exactText(ms)}</td>
    </tr>
  );
  const part = (name: string, shares: Share[]): JSX.Element =>
    line('tool', name, sum(shares.map(({ ms }) => ms)), hasBound(shares), true);
  const parts = [
    ...named.map((share) => part(toolsText(toolsOf([share])), [share])),
    ...(rest[0] ? [part(t('board_otherTools', toolsOf(rest).length), rest)] : []),
  ];
  return (
    <table class="shares">
      <tbody>
        {kinds.flatMap(({ kind, ms }) => [
          line(kind, t(`kind_${kind}`), ms, kind === 'tool' && hasBound(all)),
          ...(kind === 'tool' ? parts : []),
        ])}
      </tbody>
      <tfoot>
        <tr>
          <th scope="row" colSpan={2}>
            {t('board_total')} <small>{t('board_overlaps')}</small>
          </th>
          <td class="number">{exactText(totalMs)}</td>
        </tr>
      </tfoot>
    </table>
  );
}
