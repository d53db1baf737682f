// Chrome counts a window as unfocused while one of its toolbar's menus is open, just as when the user is in another
// program. The only sign of a menu is that the pointer went up to the toolbar just before the page lost the focus.

/** From leaving the page to the click. */
const REACH_MS = 3000;

/** Returns the way to ask when the page lost the focus to the toolbar, if it seems to be there still. */
export function watchToolbar(onChange: () => void, signal: AbortSignal): () => number | undefined {
  let leftAt = 0;
  let lostAt: number | undefined;

  function onLeave({ clientX, clientY }: PointerEvent): void {
    const isAbove = clientY <= 0 && clientY > innerHeight - outerHeight && clientX > 0 && clientX < innerWidth;
    leftAt = isAbove && window === top ? Date.now() : 0;
  }
  function onFocusChange({ type }: Event): void {
    lostAt = type === 'blur' && Date.now() - leftAt < REACH_MS ? Date.now() : undefined;
    onChange();
  }
  document.documentElement.addEventListener('pointerleave', onLeave, { signal });
  document.documentElement.addEventListener('pointerenter', () => (leftAt = 0), { signal });
  for (const name of ['blur', 'focus']) addEventListener(name, onFocusChange, { signal });
  return () => (document.hidden ? undefined : lostAt);
}
