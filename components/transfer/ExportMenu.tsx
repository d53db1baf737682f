import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import { exportFile } from '../../lib/reports/export/file';
import { FORMATS, type FormatName } from '../../lib/reports/export/formats';
import { save } from '../../lib/reports/export/save';
import type { SessionRecord } from '../../lib/storage/history/database';
import { t } from '../../lib/text/i18n';
import { Dialog } from '../ui/Dialog';
import { Progress } from './Progress';
import './transfer.css';

interface Props {
  /** With none, all of history. */
  session?: SessionRecord;
  /** For a small window: this icon stands for the label, and the formats have no hints. */
  icon?: ComponentChildren;
  disabled?: boolean;
}

const NAMES = Object.keys(FORMATS) as FormatName[];
const GAP_PX = 4;
const QUICK_MS = 500;

export function ExportMenu({ session, icon, disabled }: Props): JSX.Element {
  const id = useId();
  const opener = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const [note, setNote] = useState<'export_working' | 'export_failed'>();
  /** How much is written, once that has taken a while. */
  const [share, setShare] = useState<number>();
  const running = useRef<AbortController>(undefined);
  const hadDialog = useRef(false);
  const label = t(session ? 'export_session' : 'export_everything');

  /** Under its button, or over it where that has more room. */
  function place(): void {
    const { top, right, bottom } = opener.current!.getBoundingClientRect();
    const { offsetWidth, offsetHeight, style } = menu.current!;
    const isOver = bottom + offsetHeight > innerHeight && top > offsetHeight;
    style.left = `${scrollX + Math.max(GAP_PX, right - offsetWidth)}px`;
    style.top = `${scrollY + (isOver ? top - offsetHeight - GAP_PX : bottom + GAP_PX)}px`;
  }

  function toggle(event: Event): void {
    // The browser would show it before it could be measured and placed.
    event.preventDefault();
    if (note !== 'export_working') setNote(undefined);
    if (menu.current!.matches(':popover-open')) menu.current!.hidePopover();
    else open();
  }

  function open(): void {
    menu.current!.showPopover();
    place();
    menu.current!.querySelector('button')!.focus();
  }

  async function choose(format: FormatName): Promise<void> {
    if (running.current) return;
    const { signal } = (running.current = new AbortController());
    const startedAt = performance.now();
    const onProgress = (done: number): void => {
      // Most exports are over before a dialog could be read.
      if (performance.now() - startedAt > QUICK_MS && !signal.aborted) setShare(Math.floor(done * 100) / 100);
    };
    setNote('export_working');
    try {
      const file = await exportFile(format, session, { signal, onProgress });
      signal.throwIfAborted();
      save(file);
      setNote(undefined);
      menu.current?.hidePopover();
    } catch {
      setNote(signal.aborted ? undefined : 'export_failed');
    }
    running.current = undefined;
    setShare(undefined);
  }
  // The dialog closed the menu, and took the focus from it.
  useEffect(() => {
    if (share !== undefined) hadDialog.current = true;
    else if (hadDialog.current) {
      hadDialog.current = false;
      opener.current!.focus();
      if (note === 'export_failed') open();
    }
  }, [share]);

  function onKeyDown(event: KeyboardEvent): void {
    const items = [...menu.current!.querySelectorAll('button')];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)!.focus();
    else if (event.key === 'Escape') menu.current!.hidePopover();
    else return;
    // Or else Escape would close the whole popup.
    event.preventDefault();
  }

  return (
    <>
      <button
        ref={opener}
        class={icon ? 'quiet square' : undefined}
        aria-label={icon ? label : undefined}
        title={icon ? label : undefined}
        disabled={disabled}
        popovertarget={id}
        onClick={toggle}
      >
        {icon ?? label}
      </button>
      <div ref={menu} id={id} popover="auto" class="export-menu" role="group" aria-label={label} onKeyDown={onKeyDown}>
        {NAMES.map((name) => (
          <button key={name} data-format={name} onClick={() => choose(name)}>
            {t(`export_${name}`)}
            {!icon && <small>{t(`export_${name}Hint`)}</small>}
          </button>
        ))}
        <p role="status">{note && t(note)}</p>
      </div>
      {share !== undefined && (
        <Dialog title={t('export_working')} onClose={() => running.current?.abort()}>
          <Progress label={t('export_working')} share={share} />
        </Dialog>
      )}
    </>
  );
}
