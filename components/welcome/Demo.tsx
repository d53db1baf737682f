import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Status } from '../../lib/model/status';
import type { Settings } from '../../lib/storage/settings';
import { t } from '../../lib/text/i18n';
import { createPlayer, SPEED, type Scene } from './play';
import './demo.css';

/** A step with no length waits for a click. */
const STEPS: { status: Status; calls: number; seconds?: number }[] = [
  { status: { state: 'waiting' }, calls: 0, seconds: 22 },
  { status: { state: 'tool', tool: 'edit_file' }, calls: 1, seconds: 8 },
  { status: { state: 'approval', tool: 'run_tests' }, calls: 2 },
  { status: { state: 'tool', tool: 'run_tests' }, calls: 2, seconds: 8 },
  { status: { state: 'idle' }, calls: 2 },
];

/** A small chat, with the real overlay on its model button. */
export function Demo({ settings }: { settings: Settings }): JSX.Element {
  const [index, setIndex] = useState(0);
  const button = useRef<HTMLButtonElement>(null);
  const show = useRef<(scene: Scene) => void>(undefined);
  const { status, calls, seconds } = STEPS[index]!;
  const isAsking = status.state === 'approval';
  const next = (): void => setIndex((index + 1) % STEPS.length);

  useEffect(() => {
    const mounted = new AbortController();
    show.current = createPlayer(button.current!, mounted.signal);
    return () => mounted.abort();
  }, []);
  useEffect(() => show.current!({ status, calls, settings }), [index, settings]);
  useEffect(() => {
    const timer = seconds && setTimeout(next, (seconds * 1000) / SPEED);
    return () => clearTimeout(timer);
  }, [index]);

  return (
    <figure class="demo card">
      <figcaption class="muted">{t('demo_title')}</figcaption>
      <p class="prompt">{t('demo_prompt')}</p>
      <p class="reply">
        {!seconds && t(isAsking ? 'demo_ask' : 'demo_answer')}
        <button class={isAsking ? 'primary' : 'quiet'} onClick={next}>
          {t(seconds ? 'demo_skip' : isAsking ? 'demo_approve' : 'demo_again')}
        </button>
      </p>
      <div class="composer">
        <textarea rows={1} readOnly tabIndex={-1} aria-label={t('demo_field')} placeholder={t('demo_field')} />
        <button id="demo-model" ref={button} tabIndex={-1}>
          {t('demo_model')}
        </button>
      </div>
    </figure>
  );
}
