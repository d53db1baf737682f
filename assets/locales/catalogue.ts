export const LOCALES = ['en', 'zh_CN'] as const;

/** Messages by key, with their translations side by side. The build writes them out as the browser's locale files. */
export type Catalogue = Record<string, Record<(typeof LOCALES)[number], string>>;
