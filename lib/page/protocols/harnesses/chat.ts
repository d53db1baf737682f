import type { Signal } from '../../../model/signal';
import type { Link } from '../protocol';

/** The session of a prompt. A new chat has no id until the server answers, so the page's id stands in. */
export interface Chat {
  readonly id: string;
  emit(signal: Signal): void;
  /** Moves a new chat's run to its true id. */
  name(id: string | undefined): void;
}

/** Begins a run with the request that `link` is. */
export function prompt(
  link: Link,
  pageSession: string,
  known: string | undefined,
  { model, run }: { model?: string; run?: string },
): Chat {
  const chat = {
    id: known || pageSession,
    emit: (signal: Signal): void => link.emit(chat.id, signal),
    name(id: string | undefined): void {
      if (!id || chat.id !== pageSession) return;
      chat.id = id;
      begin();
      link.emit(pageSession, { type: 'withdraw' });
    },
  };
  function begin(): void {
    chat.emit({ type: 'prompt', agoMs: link.age() });
    if (run) chat.emit({ type: 'start', run });
    chat.emit({ type: 'info', model });
  }
  begin();
  return chat;
}
