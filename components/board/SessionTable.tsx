import type { ComponentChildren, JSX } from 'preact';
import type { SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { countText, NONE } from '../../lib/text/number';
import { hostText } from '../../lib/text/session';
import { momentText } from '../../lib/text/time';
import { Outcome } from '../ui/Outcome';
import { sessionHref } from '../ui/route';

type Listed = Pick<SessionRecord, 'key' | 'origin' | 'model' | 'runs' | 'outcome' | 'updatedAt'>;

interface Props<T> {
  sessions: T[];
  nameOf(session: T): string;
  actionsOf?(session: T, name: string): ComponentChildren;
}

export function SessionTable<T extends Listed>({ sessions, nameOf, actionsOf }: Props<T>): JSX.Element {
  return (
    <table class="sessions">
      <thead>
        <tr>
          <th>{t('label_session')}</th>
          <th class="wide-only">{t('board_site')}</th>
          <th class="wide-only">{t('label_model')}</th>
          <th class="number wide-only">{t('board_runs')}</th>
          <th>{t('board_lastRun')}</th>
          <th class="wide-only">{t('board_lastActive')}</th>
          {actionsOf && <td />}
        </tr>
      </thead>
      <tbody>
        {sessions.map((session) => {
          const name = nameOf(session);
          return (
            <tr key={session.key}>
              <th scope="row">
                <a href={sessionHref(session.key)} title={name}>
                  {name}
                </a>
              </th>
              <td class="muted wide-only">{hostText(session.origin)}</td>
              <td class="muted wide-only">{session.model ?? NONE}</td>
              <td class="number wide-only">{countText(session.runs)}</td>
              <td>
                <Outcome outcome={session.outcome} />
              </td>
              <td class="muted wide-only">{momentText(session.updatedAt)}</td>
              {actionsOf && <td class="row-actions">{actionsOf(session, name)}</td>}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
