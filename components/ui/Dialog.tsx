import { render, type ComponentChildren, type JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { t } from '../../lib/text/i18n';

interface Props {
  title: string;
  children: ComponentChildren;
  /** Buttons to show after the one that closes the dialog. */
  buttons?: ComponentChildren;
  closeLabel?: string;
  /** What a submit button does. The dialog then closes, or says that it failed. */
  onSubmit?(form: FormData): unknown;
  /** Called after a submit that worked, once the rest of the page can take the focus. */
  onDone?(): void;
  onClose(): void;
}

/** A modal dialog, open while it is rendered. */
export function Dialog({ title, children, buttons, closeLabel, onSubmit, onDone, onClose }: Props): JSX.Element {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const [hasFailed, setFailed] = useState(false);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const close = (): void => dialog.current?.close();

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    try {
      await onSubmit?.(new FormData(event.currentTarget as HTMLFormElement));
      close();
      onDone?.();
    } catch {
      setFailed(true);
    }
  }
  function closeOnEscape(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || event.isComposing) return;
    // Left to the browser, Escape would close the toolbar's popup too.
    event.preventDefault();
    close();
  }

  return (
    <dialog ref={dialog} aria-label={title} aria-describedby={id} onClose={onClose} onKeyDown={closeOnEscape}>
      <form onSubmit={submit}>
        <h2>{title}</h2>
        <div id={id}>{children}</div>
        {hasFailed && <p role="alert">{t('session_notChanged')}</p>}
        <footer>
          <button type="button" onClick={close}>
            {closeLabel ?? t('label_cancel')}
          </button>
          {buttons}
        </footer>
      </form>
    </dialog>
  );
}

interface Question {
  title: string;
  detail: string;
  /** The label of the button that agrees. */
  action: string;
}

/** Asks before something that cannot be undone. Escape, and the button that has the focus, both say no. */
export async function confirmed({ title, detail, action }: Question): Promise<boolean> {
  // If Enter asked the question, that key press must end first, or it would answer too.
  await new Promise((resolve) => setTimeout(resolve));
  const host = document.body.appendChild(document.createElement('div'));
  const isAgreed = await new Promise<boolean>((resolve) =>
    render(
      <Dialog
        title={title}
        buttons={<button class="destroy">{action}</button>}
        onDone={() => resolve(true)}
        onClose={() => resolve(false)}
      >
        <p>{detail}</p>
      </Dialog>,
      host,
    ),
  );
  render(null, host);
  host.remove();
  return isAgreed;
}
