export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export const PROMPT = { method: 'POST', body: '{"id":"chat","messages":[{"role":"user"}],"trigger":"submit-message"}' };

/** A request that Waitlight follows as an agent's run. */
export const ask = (path = '/whole', init: RequestInit = {}) => fetch(path, { ...PROMPT, ...init });

/** What `action` gives, or how it throws or rejects. */
export async function settled(action: () => unknown) {
  let result;
  try {
    result = action();
  } catch (error) {
    return `threw ${error}`;
  }
  return Promise.resolve(result).catch((error) => `rejected ${error}`);
}

export const each = (...actions: (() => unknown)[]) => Promise.all(actions.map(settled));

export const textOf = (chunks: (Uint8Array<ArrayBuffer> | string)[]) => new Blob(chunks).text();

export const drain = async (stream: ReadableStream) => textOf(await Array.fromAsync(stream));

/** Does `action` to a stream that the server holds open, and then waits for the server to see it closed. */
export async function closing(action: (response: Response, control: AbortController, id: string) => unknown) {
  const [id, control] = [crypto.randomUUID(), new AbortController()];
  const response = await ask(`/held?${id}`, { signal: control.signal });
  const result = await settled(() => action(response, control, id));
  return [result, await (await fetch(`/closed?${id}`)).text()];
}
