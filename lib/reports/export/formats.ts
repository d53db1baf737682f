import type { Pieces, Source } from './source';

interface Format {
  extension: string;
  type: string;
  write(source: Source): Promise<Pieces>;
}

/** Writers load when they are used, so that they cost the popup's first paint nothing. */
export const FORMATS = {
  html: { extension: 'html', type: 'text/html', write: async (all) => (await import('./html')).htmlOf(all) },
  json: { extension: 'json', type: 'application/json', write: async (all) => (await import('./json')).jsonOf(all) },
  csv: { extension: 'csv', type: 'text/csv', write: async (all) => (await import('./csv')).csvOf(all) },
  otlp: {
    extension: 'otlp.json',
    type: 'application/json',
    write: async (all) => (await import('./otlp')).otlpOf(all),
  },
  trace: {
    extension: 'trace.json',
    type: 'application/json',
    write: async (all) => (await import('./chrome-trace')).chromeTraceOf(all),
  },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;
