import type { JSX } from 'preact';
import { labelOf } from '../../lib/content/cards/messages';
import { t } from '../../lib/text/i18n';
import type { Box } from '../../lib/content/placement/place';
import type { Theme } from '../../lib/content/placement/theme';
import { isWait } from '../../lib/model/state';
import { stateText, statusText } from '../../lib/text/status';
import { Cards } from './Cards';
import { Heat } from './Heat';
import { Icon, type IconName } from '../ui/Icon';
import type { PillHandlers } from './pill';
import { shownCards, type Snapshot } from './snapshot';

/** What the page is like. */
export interface Setting {
  theme: Theme;
  layer?: number;
  button?: { box: Box; theme: Theme; isCovered: boolean };
  /** The pointer or the focus is on the button. */
  isExplained: boolean;
  /** Where a stack of cards has no room, how many stand side by side. */
  abreast?: number;
  pill: PillHandlers;
  onDismiss(key: number): void;
}

interface Props {
  snapshot: Snapshot;
  setting: Setting;
}

/** With no `setting`, only a screen reader is told anything. */
export function Overlay({ snapshot: plain, setting }: { snapshot: Snapshot; setting?: Setting }): JSX.Element {
  const { settings, status } = plain;
  const snapshot = { ...plain, status: { ...status, tool: status.tool && labelOf(settings, status.tool) } };
  const failure = shownCards(snapshot).cards.findLast(({ state }) => state === 'failed');
  const isActive = status.state !== 'idle';
  const style = setting && {
    colorScheme: setting.theme.scheme,
    fontFamily: (setting.button ?? setting).theme.font,
    '--surface': setting.theme.surface,
    '--radius': setting.button?.theme.radius.split(' ')[0],
    '--layer': setting.layer?.toString(),
  };
  return (
    <div class="overlay" lang={t('language')} data-ramp={settings.ramp} style={style}>
      <span class="spoken" role="status">
        {stateText(snapshot.status)}
      </span>
      <span class="spoken" aria-live="polite">
        {failure && `${labelOf(settings, failure.tool)}: ${t('outcome_failed')}`}
      </span>
      {setting && isActive && <Face snapshot={snapshot} setting={setting} />}
      {setting && <Cards snapshot={snapshot} abreast={setting.abreast} onDismiss={setting.onDismiss} />}
      {setting && isActive && <Label snapshot={snapshot} setting={setting} />}
    </div>
  );
}

/** What lies on the model button: a tint that its own name shows through, or a tool's name in place of it. */
function Face({ snapshot, setting: { button } }: Props): JSX.Element | null {
  if (!button || button.isCovered) return null;
  const { state, tool, more } = snapshot.status;
  const { box, theme } = button;
  const name = state === 'approval' ? (tool ?? t('status_approval')) : tool;
  const style = {
    left: `${box.x}px`,
    top: `${box.y}px`,
    width: `${box.width}px`,
    height: `${box.height}px`,
    borderRadius: theme.radius,
    colorScheme: theme.scheme,
    fontSize: `${Math.min(theme.fontSize, 16)}px`,
  };
  return (
    <div
      class="face look"
      data-state={state}
      data-tint={name ? undefined : theme.scheme}
      style={style}
      aria-hidden="true"
    >
      <Heat snapshot={snapshot} />
      {name && <Icon name={state as IconName} />}
      {name && <span class="name">{name}</span>}
      {!!more && <span class="more">+{more}</span>}
    </div>
  );
}

/** The state in words. With no button it is the pill, which takes the button's look and can be moved. */
function Label({ snapshot, setting: { button, isExplained, pill } }: Props): JSX.Element {
  const { status, settings, now } = snapshot;
  const { state } = status;
  const hints = [isWait(state) && t('heatHint', settings.fullHeatSeconds), !button && t('overlay_move')];
  const hint = hints.filter(Boolean).join('\n');
  const [words, ...clocks] = statusText(status, now).split(' · ');
  return (
    <div
      class={button ? 'label' : 'label pill'}
      role="group"
      tabIndex={hint ? 0 : undefined}
      aria-label={`Waitlight: ${stateText(status)}`}
      aria-describedby={hint ? 'hint' : undefined}
      {...(!button && pill)}
    >
      <span class={button ? 'body' : 'body look'} data-state={state}>
        {!button && <Heat snapshot={snapshot} />}
        {isWait(state) ? (
          <span class="dot">
            <Heat snapshot={snapshot} isSolid />
          </span>
        ) : (
          <Icon name={state as IconName} />
        )}
        <span class="name">{words}</span>
        <span class="clock">{clocks.map((clock) => ` · ${clock}`).join('')}</span>
      </span>
      {hint && (
        <span id="hint" class={isExplained ? 'hint open' : 'hint'} role="tooltip">
          {hint}
        </span>
      )}
    </div>
  );
}
