import type { JSX } from 'preact';
import type { Landmarks } from '../../lib/content/placement/landmarks';
import { labelOf } from '../../lib/text/labels';
import { Icon, type IconName } from '../ui/Icon';
import { isName, type Forms } from './forms';
import { heatStyle } from './heat';
import { failuresWithNoCard, type Snapshot } from './snapshot';
import { ToolName } from './ToolName';
import { Words } from './Words';

interface Props {
  snapshot: Snapshot;
  button: NonNullable<Landmarks['button']>;
  forms: Forms;
}

/** What lies on the model button: a tint that its own name shows through, a tool's name, or the label's words. */
export function Face({ snapshot, button: { box, theme }, forms }: Props): JSX.Element {
  const { state, tool, more } = snapshot.status;
  const name = isName(forms.face) && tool && labelOf(tool);
  const words = (forms.face === 'brief' || forms.face === 'short') && forms.face;
  const hasDot = !forms.label && !words && failuresWithNoCard(snapshot, forms) > 0;
  const isSmall = forms.face === 'smallName';
  const style = {
    left: `${box.x}px`,
    top: `${box.y}px`,
    width: `${box.width}px`,
    height: `${box.height}px`,
    borderRadius: theme.radius,
    colorScheme: theme.scheme,
    fontSize: `${Math.min(theme.fontSize, words ? 11 : 16)}px`,
    '--surface': theme.surface,
    ...heatStyle(snapshot),
  };
  return (
    <div
      class={`face look ${name ? '' : words ? 'words' : 'tint'} ${hasDot ? 'failed' : ''}`}
      data-state={state}
      style={style}
      aria-hidden="true"
    >
      {name && !isSmall && <Icon name={state as IconName} />}
      {name && <ToolName name={name} isSmall={isSmall} />}
      {name && !!more && <span class="more">+{more}</span>}
      {words && <Words snapshot={snapshot} forms={forms} form={words} />}
    </div>
  );
}
