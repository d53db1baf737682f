import { useEffect } from 'preact/hooks';

const CONTROLS = 'button, input, summary';

const isUsable = (control: HTMLElement): boolean => control.checkVisibility() && !control.matches(':disabled');

/** When the focused control is removed or disabled, the focus goes to the nearest one left, and not to the page's top. */
export function useKeptFocus(): void {
  useEffect(() => {
    /** The focused control, then those of its site, then those after it, then those before it, then the view. */
    let nearby: HTMLElement[] = [];

    function remember(event: FocusEvent): void {
      const focused = event.target as HTMLElement;
      // A dialog gives the focus back to the control that opened it.
      if (focused.closest('dialog')) return;
      const within = (selector: string): HTMLElement[] => [
        ...(focused.closest(selector)?.querySelectorAll<HTMLElement>(CONTROLS) ?? []),
      ];
      const all = within('section');
      const index = all.indexOf(focused);
      const view = document.querySelectorAll<HTMLElement>('main[tabindex]');
      nearby = [focused, ...within('.site'), ...all.slice(index + 1), ...all.slice(0, index).reverse(), ...view];
    }
    const observer = new MutationObserver(() => {
      const [last] = nearby;
      const isLost = last && !isUsable(last) && [last, document.body].includes(document.activeElement as HTMLElement);
      if (isLost) nearby.find(isUsable)?.focus({ preventScroll: true });
    });

    addEventListener('focusin', remember);
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ['disabled'] });
    return () => {
      removeEventListener('focusin', remember);
      observer.disconnect();
    };
  }, []);
}
