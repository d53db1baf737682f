import type { JSX } from 'preact';
import type { Landmarks } from '../../lib/content/placement/landmarks';
import { isWait } from '../../lib/model/state';
import { t } from '../../lib/text/i18n';
import { labelOf } from '../../lib/text/labels';
import type { Forms } from './forms';
import { heatStyle } from './heat';
import { Icon, type IconName } from '../ui/Icon';
import type { Snapshot } from './snapshot';
import { ToolName } from './ToolName';

interface Props {
  snapshot: Snapshot;
  button: NonNullable<Landmarks['button']>;
  forms: Forms;
}

/** The least size of a button on which "Not progress" can be read. */
const LEAST_FOR_CAPTION = { width: 56, height: 18 };

/** What lies on the model button: a tint that its own name shows through, or a tool's name in place of it. */
export function Face({ snapshot, button: { box, theme }, forms }: Props): JSX.Element | null {
  const { state, tool, more } = snapshot.status;
  // The heat never shows without its caption, which is the label's to carry if there is room for a label.
  const needsCaption = isWait(state) && !forms.label;
  if (needsCaption && (box.width < LEAST_FOR_CAPTION.width || box.height < LEAST_FOR_CAPTION.height)) return null;
  const name = forms.name && tool && labelOf(tool);
  const isSmall = forms.name === 'small';
  const style = {
    left: `${box.x}px`,
    top: `${box.y}px`,
    width: `${box.width}px`,
    height: `${box.height}px`,
    borderRadius: theme.radius,
    colorScheme: theme.scheme,
    fontSize: `${Math.min(theme.fontSize, 16)}px`,
    '--surface': theme.surface,
    ...heatStyle(snapshot),
  };
  return (
    <div
      class={name || needsCaption ? 'face look' : 'face look tint'}
      data-state={state}
      style={style}
      aria-hidden="true"
    >
      {name && !isSmall && <Icon name={state as IconName} />}
      {name && <ToolName name={name} isSmall={isSmall} />}
      {name && !!more && <span class="more">+{more}</span>}
      {needsCaption && <span class="small">{t('overlay_caption')}</span>}
    </div>
  );
}
