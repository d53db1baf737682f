// Other ways to watch `fetch`, as page scripts. Each calls `seen` with a count once it has finished with a response.
import { install } from '../../harnesses/rig/install.ts';
import { bundle } from '../../support/bundle.ts';

const PACKAGES = [
  '@mswjs/interceptors@0.45.15',
  '@sentry/browser@11.27.0',
  '@opentelemetry/api@1.10.0',
  '@opentelemetry/instrumentation-fetch@0.301.2',
  '@opentelemetry/sdk-trace@3.1.2',
];

/** The usual way to follow a stream: `clone()`, an event parser and `JSON.parse`. It counts the frames. */
export const cloning = () =>
  bundle(`import { createParser } from 'eventsource-parser';
    async function follow({ body }) {
      let frames = 0;
      const parser = createParser({ onEvent: ({ data }) => JSON.parse(data) && frames++ });
      const [reader, utf8] = [body.getReader(), new TextDecoder()];
      for (let read; !(read = await reader.read()).done; ) parser.feed(utf8.decode(read.value, { stream: true }));
      seen(frames);
    }
    const native = fetch;
    globalThis.fetch = (...args) => native(...args).then((response) => (follow(response.clone()), response));`);

/** Each counts its events or spans. None has an exporter. */
export const PEERS = {
  '`@mswjs/interceptors`': {
    unread: 'hands a listener a clone, and reads none of it',
    source: `import { FetchInterceptor } from '@mswjs/interceptors/fetch';
      const interceptor = new FetchInterceptor();
      interceptor.on('response', () => seen(1));
      interceptor.apply();`,
  },
  Sentry: {
    unread: 'drains a clone to time its end; decodes no text, event or JSON',
    source: `import * as Sentry from '@sentry/browser';
      const client = Sentry.init({
        dsn: 'http://none@' + location.host + '/1',
        transport: () => ({ send: async () => ({}), flush: async () => true }),
        tracesSampleRate: 1,
        defaultIntegrations: false,
        integrations: [Sentry.fetchTracingIntegration(), Sentry.fetchStreamPerformanceIntegration()],
      });
      client.on('spanEnd', (span) => JSON.stringify(Sentry.spanToJSON(span)).includes('http.client.stream') && seen(1));`,
  },
  OpenTelemetry: {
    unread: 'drains a clone to time its end; decodes no text, event or JSON',
    source: `import { FetchInstrumentation } from '@opentelemetry/instrumentation-fetch';
      import { TracerProvider } from '@opentelemetry/sdk-trace';
      const counter = { onStart() {}, onEnd: () => seen(1), forceFlush: async () => {}, shutdown: async () => {} };
      const instrumentation = new FetchInstrumentation();
      instrumentation.setTracerProvider(new TracerProvider({ spanProcessors: [counter] }));
      instrumentation.enable();`,
  },
};

export async function peerScript(source: string): Promise<string> {
  return bundle(source, undefined, await install('fetch-wrappers', '1', { npm: PACKAGES }));
}
