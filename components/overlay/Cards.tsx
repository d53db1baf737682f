import type { JSX } from 'preact';
import type { Card } from '../../lib/content/cards/cards';
import { labelOf, messageOf } from '../../lib/content/cards/messages';
import { t } from '../../lib/text/i18n';
import { clockText, durationText } from '../../lib/text/time';
import { Icon } from '../ui/Icon';
import { shownCards, type Snapshot } from './snapshot';

interface Props {
  snapshot: Snapshot;
  abreast?: number;
  onDismiss(key: number): void;
}

export function Cards({ snapshot, abreast, onDismiss }: Props): JSX.Element | null {
  const { cards, folded } = shownCards(snapshot, abreast);
  if (cards.length === 0) return null;
  return (
    <ul class={abreast ? 'cards abreast' : 'cards'} aria-label={t('card_list')}>
      {cards.map((card) => (
        <ToolCard key={card.key} card={card} snapshot={snapshot} onDismiss={onDismiss} />
      ))}
      {folded > 0 && <li class="folded">{t('card_folded', folded)}</li>}
    </ul>
  );
}

function ToolCard({ card, snapshot: { settings, now }, onDismiss }: Props & { card: Card }): JSX.Element {
  const { key, tool, state, count } = card;
  const name = labelOf(settings, tool);
  const message = messageOf(settings, card);
  return (
    <li class="card" data-state={state}>
      <Icon name={state === 'running' ? 'tool' : state} />
      <span class="name">{name}</span> {count > 1 && <span class="count">×{count} </span>}
      <span class="outcome">{outcomeText(card, now)}</span>{' '}
      {state === 'failed' && (
        <button type="button" aria-label={t('card_dismiss', name)} onClick={() => onDismiss(key)}>
          <Icon name="close" />
        </button>
      )}
      {message && message.at <= now && <span class="message">{message.text}</span>}
    </li>
  );
}

function outcomeText({ state, since, durationMs }: Card, now: number): string {
  if (state === 'running') return `${t('card_running')} ${clockText(now - since)}`;
  if (state === 'approval') return t('card_approval');
  return t(`outcome_${state}`) + (durationMs === undefined ? '' : ` ${durationText(durationMs)}`);
}
