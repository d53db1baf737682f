import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { runAt } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { labelOf } from '../../lib/text/labels';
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

function Shares({ totalMs, kinds, tools }: Causes): JSX.Element {
  const rest = tools.length > NAMED_TOOLS + 1 ? tools.slice(NAMED_TOOLS) : [];
  const named = tools.slice(0, tools.length - rest.length);
  const others = { tool: t('board_otherTools', rest.length), ms: rest.reduce((sum, { ms }) => sum + ms, 0) };
  const largest = Math.max(...kinds.map(({ ms }) => ms));
  const line = (kind: string, name: string, ms: number, isPart = false): JSX.Element => (
    <tr key={`${isPart} ${name}`} class={isPart ? 'part' : undefined} data-kind={kind}>
      <th scope="row" title={name}>
        {!isPart && <i class="swatch" />}
        {name}
      </th>
      <td>
        <i class="amount" style={{ width: percent(ms / largest) }} />
      </td>
      <td class="number">{exactText(ms)}</td>
    </tr>
  );
  return (
    <table class="shares">
      <tbody>
        {kinds.flatMap(({ kind, ms }) => [
          line(kind, t(`kind_${kind}`), ms),
          ...(kind === 'tool' ? (rest[0] ? [...named, others] : named) : []).map((each) =>
            line(kind, labelOf(each.tool) || t('label_tool'), each.ms, true),
          ),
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
