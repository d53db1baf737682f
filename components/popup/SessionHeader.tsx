import type { VNode } from 'preact';
import type { LiveSession } from '../../lib/background/live/sessions';
import type { SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { hostText, otherFacts } from '../../lib/text/session';
import { ExportMenu } from '../transfer/ExportMenu';
import { useParent } from '../ui/hooks';
import { Icon } from '../ui/Icon';
import { useSessionName } from '../ui/live';
import { SessionEdits } from '../ui/SessionEdits';

interface Props {
  session: SessionRecord | LiveSession;
  stored?: SessionRecord;
  caption?: string;
  onPick(key?: string): void;
}

/** A session's name, and the ways to change it and to delete the session. */
export function SessionHeader({ session, stored, caption, onPick }: Props): VNode {
  const { origin } = session;
  const name = useSessionName()(session);
  const facts = otherFacts(session, name);
  const parent = useParent(session);

  return (
    <div class="session">
      <div class="names">
        {!parent ? (
          <p class="caption clip">{[caption, hostText(origin)].filter(Boolean).join(' · ')}</p>
        ) : (
          <button class="link" onClick={() => onPick(parent.key)}>
            <Icon name="left" />
            {t('popup_toParent')}
          </button>
        )}
        <h2 class="clip" title={name}>
          {name}
        </h2>
        {facts && <p class="facts">{facts}</p>}
      </div>
      {stored && <ExportMenu session={stored} icon={<Icon name="export" />} />}
      {stored && <SessionEdits session={stored} name={name} onDeleted={() => onPick()} />}
    </div>
  );
}
