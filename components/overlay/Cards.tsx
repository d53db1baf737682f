import type { JSX } from 'preact';
import { foldCards, type Card } from '../../lib/content/cards/cards';
import { messageOf } from '../../lib/content/cards/messages';
import type { Note } from '../../lib/content/sessions/notes';
import { t } from '../../lib/text/i18n';
import { labelOf } from '../../lib/text/labels';
import { clockText, durationText } from '../../lib/text/time';
import type { CardsForm } from './forms';
import { Icon } from '../ui/Icon';
import { shownCards, type Snapshot } from './snapshot';
import { ToolName } from './ToolName';

export interface CardActions {
  dismiss(key: number): void;
  /** Shows the folded cards in place of the present ones, so that they need no more room. */
  turnPage(): void;
}

interface Props {
  snapshot: Snapshot;
  actions: CardActions;
}

export function Cards({ snapshot, form, actions }: Props & { form: CardsForm }): JSX.Element {
  const { note, cardsPage } = snapshot;
  const { cards, folded } = foldCards(shownCards(snapshot), form.most, cardsPage);
  return (
    <ul class={form.isRow ? 'cards row' : 'cards'} aria-label={t('card_list')}>
      {note && <NoteCard key="note" note={note} />}
      {cards.map((card) => (
        <ToolCard key={card.key} card={card} snapshot={snapshot} actions={actions} />
      ))}
      {folded > 0 && (
        <li key="folded" class="folded">
          <button type="button" onClick={actions.turnPage}>
            {t('card_folded', folded)}
          </button>
        </li>
      )}
    </ul>
  );
}

function NoteCard({ note: { kind, text, action, act } }: { note: Note }): JSX.Element {
  return (
    <li>
      <div class="note" role="status" data-kind={kind}>
        {kind === 'needsYou' && <Icon name="approval" />}
        {kind === 'unheard' && <Icon name="trouble" />}
        <span class="name">{text}</span>{' '}
        <button type="button" onClick={({ isTrusted }) => isTrusted && act()}>
          {action}
        </button>
      </div>
    </li>
  );
}

function ToolCard({ card, snapshot: { settings, now }, actions }: Props & { card: Card }): JSX.Element {
  const { key, tool, state, count } = card;
  const name = labelOf(tool);
  const message = messageOf(settings, card);
  return (
    <li class="card" data-state={state}>
      <Icon name={state === 'running' ? 'tool' : state === 'question' ? 'approval' : state} />
      <ToolName name={name} /> {count > 1 && <span class="count">×{count} </span>}
      <span class="outcome">{outcomeText(card, now)}</span>{' '}
      {state === 'failed' && (
        <button type="button" aria-label={t('card_dismiss', name)} onClick={() => actions.dismiss(key)}>
          <Icon name="close" />
        </button>
      )}
      {message && message.at <= now && <span class="message">{message.text}</span>}
    </li>
  );
}

function outcomeText({ state, since, durationMs }: Card, now: number): string {
  if (state === 'running') return `${t('card_running')} ${clockText(now - since)}`;
  if (state === 'approval' || state === 'question') return t(`card_${state}`);
  return t(`outcome_${state}`) + (durationMs === undefined ? '' : ` ${durationText(durationMs)}`);
}
