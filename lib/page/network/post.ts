// Saved before the page can replace them.
const { stringify } = JSON;
const { dispatchEvent, CustomEvent } = globalThis;

export function post(name: string, message: object): void {
  dispatchEvent.call(globalThis, new CustomEvent(name, { detail: stringify(message) }));
}
