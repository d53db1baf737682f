import { createElement as h, useEffect } from 'react';
import { hydrateRoot } from 'react-dom/client';

/** A whole document, as Next.js and Remix render one. */
export function App({ onReady }: { onReady?: () => void }) {
  useEffect(() => onReady?.(), [onReady]);
  const head = h('head', null, h('title', null, 'React'));
  const button = h('button', { 'aria-haspopup': 'listbox', 'aria-label': 'Select model' }, 'gpt-5');
  return h('html', { lang: 'en' }, head, h('body', null, button, h('script', { src: '/react.js' })));
}

/** Hydrates the document, and returns what React complained of. */
export async function hydrate(): Promise<string[]> {
  const complaints: string[] = [];
  const complain = (complaint: unknown) => void complaints.push(String(complaint));
  console.error = console.warn = complain;
  await new Promise<void>((onReady) => hydrateRoot(document, h(App, { onReady }), { onRecoverableError: complain }));
  return complaints;
}
