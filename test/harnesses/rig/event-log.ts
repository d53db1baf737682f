import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Page } from 'puppeteer-core';

/** A server's events, as it tells them to a listener of our own. `listen` connects, unless it is connected. */
export function eventLog(path: string, headers = {}) {
  const events: any[] = [];
  let listening: Promise<unknown> | undefined;
  async function read(url: URL): Promise<void> {
    const { body } = await fetch(url, { headers });
    const stream = body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    for await (const { data } of stream) events.push(JSON.parse(data));
  }
  const listen = (page: Page) =>
    void (listening ??= read(new URL(path, page.url())).catch(() => (listening = undefined)));
  return { events, listen };
}
