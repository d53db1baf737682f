import type { ComponentChildren, JSX } from 'preact';
import { t } from '../../lib/text/i18n';
import { countText, NONE } from '../../lib/text/number';
import { hostText } from '../../lib/text/session';
import { momentText } from '../../lib/text/time';
import { Outcome } from '../ui/Outcome';
import { sessionHref } from '../ui/route';
import type { Found } from './find';

type Listed = Pick<Found, 'match' | 'key' | 'origin' | 'model' | 'runs' | 'outcome' | 'updatedAt'>;

interface Props<T> {
  sessions: T[];
  nameOf(session: T): string;
  actionsOf?(session: T, name: string): ComponentChildren;
}

/** A session that a search found shows the run that matched, and links to it. */
export function SessionTable<T extends Listed>({ sessions, nameOf, actionsOf }: Props<T>): JSX.Element {
  return (
    <table class="sessions">
      <thead>
        <tr>
          <th>{t('label_session')}</th>
          <th class="wide-only">{t('board_site')}</th>
          <th class="wide-only">{t('label_model')}</th>
          <th class="number wide-only">{t('board_runs')}</th>
          <th>{t(sessions[0]?.match ? 'board_lastMatch' : 'board_lastRun')}</th>
          <th class="wide-only">{t('board_lastActive')}</th>
          {actionsOf && <td />}
        </tr>
      </thead>
      <tbody>
        {sessions.map((session) => {
          const name = nameOf(session);
          const { match, runs } = session;
          const { model, outcome } = match ?? session;
          return (
            <tr key={session.key}>
              <th scope="row">
                <a href={sessionHref(session.key, match?.startedAt)} title={name}>
                  {name}
                </a>
              </th>
              <td class="muted wide-only">{hostText(session.origin)}</td>
              <td class="muted wide-only">
                {[match?.isSubagent && t('label_subagent'), model].filter(Boolean).join(' · ') || NONE}
              </td>
              <td class="number wide-only">
                {match && match.runs < runs
                  ? t('board_someOf', countText(match.runs), countText(runs))
                  : countText(runs)}
              </td>
              <td>
                <Outcome outcome={outcome} />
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
