import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import { isExpired } from '../../lib/storage/history/retention';
import { t } from '../../lib/text/i18n';
import { ImportFault, parseTimeline } from '../../lib/reports/import/parse';
import type { Session } from '../../lib/model/timeline';
import { readSettings, writeSettings } from '../../lib/storage/settings';
import './transfer.css';

interface Stage {
  title: string;
  lines?: string[];
  isBusy?: boolean;
  /** The last is the one to recommend. */
  choices?: { label: string; act(): Promise<void> }[];
}

const countText = (count: number): string => count.toLocaleString(t('language'));

/** Imports a timeline file, and says in a dialog how that went. */
export function ImportButton(): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [stage, setStage] = useState<Stage>();

  async function attempt(work: () => Promise<void>): Promise<void> {
    setStage({ title: t('import_working'), isBusy: true });
    await work().catch((error: unknown) => {
      const fault = error instanceof ImportFault ? error.message : t('import_notWritten');
      setStage({ title: t('import_refused'), lines: [fault, t('import_unchanged')] });
    });
  }

  async function store(sessions: Session[], leftOut = 0): Promise<void> {
    const counts = { ...(await command('mergeSessions', sessions)), leftOut };
    const lines = (['added', 'updated', 'known', 'leftOut'] as const)
      .filter((what) => counts[what] > 0)
      .map((what) => t(`import_${what}`, countText(counts[what])));
    const title = t(counts.added + counts.updated > 0 ? 'import_done' : 'import_nothingNew');
    setStage({ title, lines: lines[0] ? lines : [t('import_noRuns')] });
  }

  /** Retention could delete old runs within seconds, so the user chooses before anything is written. */
  async function begin(file: File): Promise<void> {
    const [sessions, { retentionDays }] = await Promise.all([parseTimeline(file), readSettings()]);
    const recent = sessions.map((each) => ({
      ...each,
      runs: each.runs.filter((run) => !isExpired(run, retentionDays)),
    }));
    const [all, kept] = [sessions, recent].map((list) => list.reduce((sum, { runs }) => sum + runs.length, 0));
    const old = all! - kept!;
    if (old === 0) return store(sessions);

    async function keepForEver(): Promise<void> {
      await writeSettings({ retentionDays: 0 });
      await store(sessions).catch(async (error: unknown) => {
        await writeSettings({ retentionDays });
        throw error;
      });
    }
    setStage({
      title: t('import_oldTitle'),
      lines: [t('import_old', countText(old), countText(all!), retentionDays)],
      choices: [
        ...(kept ? [{ label: t('import_skipOld'), act: () => store(recent, old) }] : []),
        { label: t('import_keepForEver'), act: keepForEver },
      ],
    });
  }

  function onChange(): void {
    const [file] = input.current!.files!;
    // Or else choosing the same file again would do nothing.
    input.current!.value = '';
    if (file) void attempt(() => begin(file));
  }

  return (
    <>
      <button onClick={() => input.current!.click()}>{t('import_button')}</button>
      <input ref={input} type="file" accept=".json,application/json" hidden onChange={onChange} />
      {stage && <Report stage={stage} onChoose={attempt} onClose={() => setStage(undefined)} />}
    </>
  );
}

interface ReportProps {
  stage: Stage;
  onChoose(act: () => Promise<void>): void;
  onClose(): void;
}

function Report({ stage, onChoose, onClose }: ReportProps): JSX.Element {
  const { title, lines = [], choices = [], isBusy } = stage;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    if (!dialog.current!.open) dialog.current!.showModal();
    (dialog.current!.querySelector('button') ?? dialog.current!).focus();
  }, [stage]);
  return (
    <dialog
      ref={dialog}
      class="import"
      tabIndex={-1}
      aria-labelledby="import-title"
      onCancel={(event) => isBusy && event.preventDefault()}
      onClose={onClose}
    >
      <div role="status">
        <h2 id="import-title">{title}</h2>
        {lines.map((line) => (
          <p key={line}>{line}</p>
        ))}
      </div>
      {!isBusy && (
        <footer>
          <button onClick={() => dialog.current!.close()}>{t(choices[0] ? 'import_cancel' : 'import_close')}</button>
          {choices.map(({ label, act }, index) => (
            <button
              key={label}
              class={index === choices.length - 1 ? 'primary' : undefined}
              onClick={() => onChoose(act)}
            >
              {label}
            </button>
          ))}
        </footer>
      )}
    </dialog>
  );
}
