import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import type { RunCount } from '../../lib/model/family';
import type { RunSummary } from '../../lib/model/timeline';
import { ImportFault } from '../../lib/reports/import/fault';
import { checkFile, storeFile, type Checked } from '../../lib/reports/import/import';
import type { Task } from '../../lib/reports/task';
import { isChanged, NotUndone } from '../../lib/storage/history/merge';
import { isExpired } from '../../lib/storage/history/retention';
import { readSettings, writeSettings } from '../../lib/storage/settings';
import { t } from '../../lib/text/i18n';
import { countText } from '../../lib/text/number';
import { runCountText } from '../../lib/text/run';
import { Dialog } from '../ui/Dialog';
import { Progress } from './Progress';
import './transfer.css';

interface Stage {
  title: string;
  lines?: string[];
  /** While work goes on. Closing the dialog cancels it. */
  work?: { share?: number; cancel?(): void };
  /** The last is the one to recommend. */
  choices?: { label: string; step: Step }[];
}

/** Does some of the import, and gives what to show next. `follow` names a piece of work and shows its progress. */
type Step = (follow: (title: string) => Task) => Promise<Stage>;

const total = ({ own, bySubagents }: RunCount): number => own + bySubagents;
const runsText = (runs: RunCount): string => runCountText(runs, { hasNoun: false });

/** Imports a timeline file, and says in a dialog how that goes. */
export function ImportButton(): JSX.Element {
  const [button, input] = [useRef<HTMLButtonElement>(null), useRef<HTMLInputElement>(null)];
  const [stage, setStage] = useState<Stage>();

  async function run(step: Step): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    function cancel(): void {
      controller.abort();
      setStage({ title: t('import_undoing'), work: {} });
    }
    function follow(title: string): Task {
      const onProgress = (share: number): void => void (signal.aborted || setStage({ title, work: { share, cancel } }));
      onProgress(0);
      return { signal, onProgress };
    }
    setStage(await step(follow).catch((error: unknown) => failure(error, signal.aborted)));
  }

  function onChange(): void {
    const [file] = input.current!.files!;
    // Or else choosing the same file again would do nothing.
    input.current!.value = '';
    if (file) void run(checking(file));
  }
  function close(): void {
    setStage(undefined);
    button.current!.focus();
  }

  const { title, lines = [], work, choices = [] } = stage ?? {};
  const buttons = choices.map(({ label, step }, index) => (
    <button
      key={label}
      type="button"
      class={index === choices.length - 1 ? 'primary' : undefined}
      onClick={() => run(step)}
    >
      {label}
    </button>
  ));
  return (
    <>
      <button ref={button} onClick={() => input.current!.click()}>
        {t('import_button')}
      </button>
      <input ref={input} type="file" accept=".json,application/json" hidden onChange={onChange} />
      {title && (
        // Each stage opens a dialog of its own, so that it is announced and takes the focus.
        <Dialog
          key={title}
          title={title}
          buttons={buttons}
          closeLabel={work?.cancel || choices[0] ? undefined : t('import_close')}
          onClose={work?.cancel ?? close}
        >
          {work && <Progress label={title} share={work.share} />}
          <div class="import-lines">
            {lines.map((line) => (
              <p key={line}>{line}</p>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}

/** Retention could delete old runs soon after, so the user chooses before anything is written. */
function checking(file: File): Step {
  return async (follow) => {
    const [{ retentionDays }, now] = [await readSettings(), Date.now()];
    const isOld = (run: RunSummary): boolean => isExpired(run, retentionDays, now);
    const checked = await checkFile(file, isOld, follow(t('import_checking')));
    const { runs, oldRuns } = checked;
    if (total(oldRuns) === 0) return storing(checked)(follow);

    const keepForEver: Step = async (followed) => {
      const before = (await readSettings()).retentionDays;
      await writeSettings({ retentionDays: 0 });
      return storing(checked)(followed).catch(async (error: unknown) => {
        await writeSettings({ retentionDays: before });
        throw error;
      });
    };
    return {
      title: t('import_oldTitle'),
      lines: [t('import_old', runsText(oldRuns), countText(runs.own), retentionDays)],
      choices: [
        ...(total(oldRuns) < total(runs) ? [{ label: t('import_skipOld'), step: storing(checked, isOld) }] : []),
        { label: t('import_keepForEver'), step: keepForEver },
      ],
    };
  };
}

function storing(checked: Checked, isLeftOut?: (run: RunSummary) => boolean): Step {
  return async (follow) => {
    // The background waits behind this import, in case this tab closes in the middle of it.
    const onBegin = (): void => void command('undoAbandonedImport').catch(() => {});
    const merged = await storeFile(checked, { ...follow(t('import_working')), isLeftOut, onBegin });
    const lines = (['added', 'updated', 'known'] as const)
      .filter((what) => total(merged[what]) > 0)
      .map((what) => t(`import_${what}`, runsText(merged[what])));
    if (merged.labelled > 0) lines.push(t('import_labelled', countText(merged.labelled)));
    if (isLeftOut) lines.push(t('import_leftOut', runsText(checked.oldRuns)));
    const title = t(isChanged(merged) ? 'import_done' : 'import_nothingNew');
    return { title, lines: lines[0] ? lines : [t('import_noRuns')] };
  };
}

function failure(error: unknown, isCancelled: boolean): Stage {
  if (error instanceof NotUndone)
    return { title: t('import_refused'), lines: [t('import_notWritten'), t('import_notUndone')] };
  if (isCancelled) return { title: t('import_cancelled'), lines: [t('import_unchanged')] };
  const cause = error instanceof ImportFault ? error.message : t('import_notWritten');
  return { title: t('import_refused'), lines: [cause, t('import_unchanged')] };
}
