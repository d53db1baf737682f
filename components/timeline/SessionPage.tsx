import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Member } from '../../lib/reports/stats/read';
import { countsOf, runUsageOf, usageOf } from '../../lib/reports/stats/usage';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { placeText } from '../../lib/text/session';
import { sessionHref } from '../ui/route';
import { UsageList } from '../ui/usage';
import { Timeline } from './Timeline';
import { treeOf } from './tree';

interface Props {
  /** The session, followed by its subagents. */
  family: Member[];
  name: string;
  /** Given only if its parent is there to link to. */
  parentKey?: string;
  /** The time up to which running runs are drawn, or 0 to leave them as stored. */
  now: number;
  /** The start of the run to open on. */
  runAt?: number;
  note?: string;
  /** The buttons beside its name. */
  children?: ComponentChildren;
}

/** One session, as the board and an exported page show it. */
export function SessionPage({ family, name, parentKey, now, runAt, note, children }: Props): JSX.Element {
  const { session } = family[0]!;
  const tree = useMemo(() => treeOf(family), [family]);
  const [own, delegated] = useMemo(
    () =>
      [family.slice(0, 1), family.slice(1)].map((members) =>
        usageOf(members.flatMap(({ runs }) => runs.map(runUsageOf))),
      ),
    [family],
  );
  return (
    <>
      <header class="session-head">
        <div>
          <h1>{name}</h1>
          <p class="muted">
            {placeText(session, name)}
            {parentKey && parentKey !== session.key && (
              <>
                {' · '}
                <a href={sessionHref(parentKey)}>{t('board_parent')}</a>
              </>
            )}
          </p>
        </div>
        <div class="actions">{children}</div>
      </header>
      <div class="session-usage">
        <UsageList label={t('count_runs', countText(tree.runs.length))} usage={own!} />
        <UsageList label={t('label_subagents')} usage={countsOf(delegated!)} />
      </div>
      {note && <p class="caveat">{note}</p>}
      <Timeline key={runAt} tree={tree} now={now} runAt={runAt} />
    </>
  );
}
