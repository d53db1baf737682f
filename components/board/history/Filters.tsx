import type { ComponentChildren, JSX } from 'preact';
import type { ToolOutcome } from '../../../lib/model/signal';
import type { RunOutcome } from '../../../lib/model/timeline';
import type { Figures, Filter } from '../../../lib/reports/stats/figures';
import { t, type MessageKey } from '../../../lib/text/i18n';
import { labelOf } from '../../../lib/text/labels';
import { hostText } from '../../../lib/text/session';

/** What the controls hold. An empty one filters nothing. Days are as a date field gives them. */
const NOTHING_CHOSEN = { origin: '', model: '', tool: '', outcome: '', firstDay: '', lastDay: '' };
export type Chosen = typeof NOTHING_CHOSEN;

export function chosenIn(address: URLSearchParams): Chosen {
  return Object.fromEntries(Object.keys(NOTHING_CHOSEN).map((name) => [name, address.get(name) ?? ''])) as Chosen;
}

const OUTCOMES = {
  run: ['completed', 'failed', 'stopped', 'unknown'],
  call: ['ok', 'failed', 'denied', 'stopped', 'unknown'],
} as const;

export function filterOf({ origin, model, tool, outcome, firstDay, lastDay }: Chosen): Filter {
  const [of, ending] = outcome.split(' ');
  return {
    origin: origin || undefined,
    model: model || undefined,
    tool: tool || undefined,
    runOutcome: of === 'run' ? (ending as RunOutcome) : undefined,
    callOutcome: of === 'call' ? (ending as ToolOutcome) : undefined,
    from: (firstDay && +new Date(`${firstDay}T00:00`)) || undefined,
    to: (lastDay && +new Date(`${lastDay}T24:00`)) || undefined,
  };
}

interface Props {
  chosen: Chosen;
  choices?: Figures['choices'];
  onChange(chosen: Chosen): void;
}

export function Filters({ chosen, choices, onChange }: Props): JSX.Element {
  const bind = (name: keyof Chosen): { name: string; value: string; onChange(event: Event): void } => ({
    name,
    value: chosen[name],
    onChange: ({ currentTarget }) => onChange({ ...chosen, [name]: (currentTarget as HTMLInputElement).value }),
  });
  const select = (name: keyof Chosen, label: MessageKey, options: ComponentChildren): JSX.Element => (
    <label>
      {t(label)}
      <select {...bind(name)}>
        <option value="">{t('board_any')}</option>
        {options}
      </select>
    </label>
  );
  // A choice stays listed when the dates leave it out, so that the control shows what is in force.
  const options = (current: string, values: string[] = [], text = (value: string) => value): JSX.Element[] =>
    [...new Set([...values, current])].filter(Boolean).map((value) => (
      <option key={value} value={value}>
        {text(value)}
      </option>
    ));

  return (
    <div class="filters" role="group" aria-label={t('board_filters')}>
      {select('origin', 'board_site', options(chosen.origin, choices?.origins, hostText))}
      {select('model', 'label_model', options(chosen.model, choices?.models))}
      {select('tool', 'label_tool', options(chosen.tool, choices?.tools, labelOf))}
      {select(
        'outcome',
        'board_outcome',
        (['run', 'call'] as const).flatMap((of) =>
          OUTCOMES[of].map((ending) => (
            <option key={`${of} ${ending}`} value={`${of} ${ending}`}>
              {t(`board_${of}Ending`, t(`outcome_${ending}`))}
            </option>
          )),
        ),
      )}
      <label>
        {t('board_from')}
        <input type="date" max={chosen.lastDay || '9999-12-31'} {...bind('firstDay')} />
      </label>
      <label>
        {t('board_to')}
        <input type="date" min={chosen.firstDay} max="9999-12-31" {...bind('lastDay')} />
      </label>
      <button class="quiet" onClick={() => onChange(NOTHING_CHOSEN)}>
        {t('board_clear')}
      </button>
    </div>
  );
}
