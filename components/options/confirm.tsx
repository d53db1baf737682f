import { render } from 'preact';
import { t } from '../../lib/text/i18n';

interface Question {
  title: string;
  detail: string;
  /** On the button that agrees. */
  action: string;
}

/** Asks before something that cannot be undone. Escape, and the button that has the focus, both say no. */
export function confirmed({ title, detail, action }: Question): Promise<boolean> {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  dialog.setAttribute('aria-labelledby', 'question');
  dialog.setAttribute('aria-describedby', 'question-detail');
  render(
    <form method="dialog">
      <h2 id="question">{title}</h2>
      <p id="question-detail">{detail}</p>
      <div class="actions">
        <button>{t('options_cancel')}</button>
        <button class="destroy" value="yes">
          {action}
        </button>
      </div>
    </form>,
    dialog,
  );
  // After the key that asked has been handled, or its Enter would press the first button.
  setTimeout(() => dialog.showModal());
  return new Promise((resolve) =>
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    }),
  );
}
