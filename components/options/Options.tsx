import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { iconFiles } from '../../lib/background/alerts/looks';
import { listSessions } from '../../lib/storage/history/read';
import { t } from '../../lib/text/i18n';
import { useKeptFocus } from '../ui/focus';
import { useSettings } from '../ui/hooks';
import { AfterConsent } from '../welcome/Consent';
import { Alerts } from './Alerts';
import { Appearance } from './Appearance';
import { Data } from './Data';
import { useSurvey } from './hooks';
import { Sites } from './Sites';
import { Tools } from './Tools';
import './options.css';

/** Each name is also the section's anchor, as in `options.html#alerts`. */
const SECTIONS = { sites: Sites, alerts: Alerts, appearance: Appearance, tools: Tools, data: Data };
const NAMES = Object.keys(SECTIONS) as (keyof typeof SECTIONS)[];

export function Options(): JSX.Element | null {
  const settings = useSettings();
  const history = useSurvey(listSessions);
  const isReady = settings !== undefined && (history.value ?? history.error) !== undefined;
  useEffect(() => document.getElementById(location.hash.slice(1))?.scrollIntoView(), [isReady]);
  useKeptFocus();
  if (!settings) return null;
  return (
    <div class="options">
      <header>
        <h1>
          <img src={iconFiles()[128]} alt="Waitlight" width={32} height={32} />
          {t('label_options')}
        </h1>
        <nav>
          {NAMES.map((name) => (
            <a key={name} href={`#${name}`}>
              {t(`options_section_${name}`)}
            </a>
          ))}
        </nav>
        <p class="muted">
          {t('options_atOnce')} <a href="welcome.html">{t('welcome_colours')}</a>
        </p>
      </header>
      <main>
        <AfterConsent />
        {NAMES.map((name) => {
          const Section = SECTIONS[name];
          return (
            <section key={name} id={name} aria-labelledby={`${name}-title`}>
              <h2 id={`${name}-title`}>{t(`options_section_${name}`)}</h2>
              <p class="muted">{t(`options_about_${name}`)}</p>
              <Section settings={settings} history={history} />
            </section>
          );
        })}
      </main>
    </div>
  );
}
