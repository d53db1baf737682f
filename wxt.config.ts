import preact from '@preact/preset-vite';
import { defineConfig } from 'wxt';
import { CATALOGUES } from './assets/locales';
import { LOCALES, type Catalogue } from './assets/locales/catalogue';
import { iconFiles, LOOK_NAMES } from './lib/background/alerts/looks';
import { LOCAL_HOSTS } from './lib/model/hosts';
import { licences } from './scripts/licences';
import { repack } from './scripts/packages';
import { precompute } from './scripts/precompute';
import { slimContent } from './scripts/slim-content';
import { viewer } from './scripts/viewer';

/** The extension's pages can load only what is packaged with them, and can connect only to the extension itself. */
const CSP =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'";

export default defineConfig({
  manifestVersion: 3,
  imports: false,
  // For older browsers the build would rewrite `light-dark()`, which would then ignore the scheme that a page sets.
  vite: () => ({
    plugins: [preact(), precompute(), viewer()],
    build: { cssTarget: ['chrome128', 'firefox142'] },
  }),
  manifest: ({ browser }) => ({
    name: 'Waitlight',
    description: '__MSG_description__',
    default_locale: 'en',
    icons: iconFiles(),
    action: { default_icon: iconFiles() },
    // Firefox gives a tab's icon, and plays a sound, with no permission.
    permissions: [
      'storage',
      'unlimitedStorage',
      'scripting',
      'activeTab',
      'alarms',
      ...(browser === 'firefox' ? [] : ['favicon', 'offscreen']),
    ],
    commands: { next: { suggested_key: { default: 'Alt+Shift+J' }, description: '__MSG_shortcut_next__' } },
    optional_permissions: ['notifications'],
    host_permissions: LOCAL_HOSTS,
    optional_host_permissions: ['*://*/*'],
    content_security_policy: { extension_pages: CSP },
    ...(browser === 'firefox'
      ? {
          browser_specific_settings: {
            gecko: {
              id: 'waitlight@waitlight.invalid',
              strict_min_version: '142.0',
              data_collection_permissions: { required: ['none'] },
            },
          },
        }
      : { minimum_chrome_version: '128' }),
  }),
  // What a store's reviewer needs to make the same package.
  zip: {
    includeSources: [
      '{assets,components,docs,entrypoints,lib,scripts}/**',
      '{package,package-lock,tsconfig}.json',
      '{wxt.config.ts,README.md,BUILD.md,LICENSE}',
    ],
  },
  hooks: {
    // Any other value in the user's shell would put debugging code, and this machine's paths, into the packages.
    'config:resolved': ({ config }) => void (process.env.NODE_ENV = config.mode),
    'vite:build:extendConfig'([entrypoint], config) {
      if (entrypoint?.type === 'content-script') config.plugins?.push(slimContent(entrypoint.name));
    },
    'zip:extension:done': ({ config }, file) => repack(file, config.browser),
    'build:publicAssets'(_, files) {
      files.push({ relativeDest: 'licences.txt', contents: licences() });
      for (const file of [undefined, ...LOOK_NAMES].flatMap((look) => Object.values(iconFiles(look)))) {
        files.push({ relativeDest: file, absoluteSrc: `${import.meta.dirname}/assets/${file}` });
      }
      const entries = CATALOGUES.flatMap((catalogue: Catalogue) => Object.entries(catalogue));
      for (const locale of LOCALES) {
        const messages = Object.fromEntries(entries.map(([key, texts]) => [key, { message: texts[locale] }]));
        files.push({ relativeDest: `_locales/${locale}/messages.json`, contents: JSON.stringify(messages) });
      }
    },
  },
});
