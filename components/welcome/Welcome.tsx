import type { JSX } from 'preact';
import { iconFiles } from '../../lib/background/alerts/looks';
import { t } from '../../lib/text/i18n';
import { PauseSwitch } from '../options/Data';
import { HeatRamp, StateSample, ToolbarLegend } from '../options/Samples';
import { Shortcut } from '../options/Shortcut';
import { useSettings } from '../ui/hooks';
import { agentNames } from './agents';
import { AlertSwitch } from './AlertSwitch';
import { AfterConsent } from './Consent';
import { Demo } from './Demo';
import './welcome.css';

const STATES = ['tool', 'approval', 'disconnected'] as const;
const STEPS = ['pin', 'open', 'elsewhere'] as const;
const AGENTS = ['harnesses', 'formats', 'unchecked'] as const;

export function Welcome(): JSX.Element | null {
  const settings = useSettings();
  if (!settings) return null;
  const { retentionDays } = settings;
  return (
    <main class="welcome">
      <header>
        <img src={iconFiles()[128]} alt="" width={64} height={64} />
        <h1>{t('welcome_title')}</h1>
        <p class="muted">{t('description')}</p>
      </header>
      <AfterConsent />
      <Demo settings={settings} />

      <h2>{t('welcome_away')}</h2>
      <p class="muted">
        {t('options_about_alerts')} <a href="options.html#alerts">{t('welcome_chooseAlerts')}</a>
      </p>
      <div class="card">
        <AlertSwitch settings={settings} />
        <Shortcut />
        <ToolbarLegend />
      </div>

      <h2>{t('welcome_next')}</h2>
      <ol class="steps">
        {STEPS.map((step) => (
          <li key={step} class="card">
            <h3>{t(`welcome_step_${step}`)}</h3>
            <p class="muted">{t(`welcome_how_${step}`)}</p>
          </li>
        ))}
      </ol>

      <h2>{t('welcome_colours')}</h2>
      <p class="muted">{t('welcome_coloursAbout')}</p>
      <div class="card">
        <HeatRamp settings={settings} />
        <dl class="states">
          {STATES.map((state) => (
            <div key={state}>
              <dt>
                <StateSample status={{ state, tool: 'bash' }} />
              </dt>
              <dd class="muted">{t(`welcome_state_${state}`)}</dd>
            </div>
          ))}
        </dl>
      </div>

      <h2>{t('welcome_agents')}</h2>
      <p class="muted">{t('welcome_otherAgents')}</p>
      <div class="card">
        {AGENTS.map((group) => (
          <div key={group} class="agents">
            <h3>{t(`welcome_${group}`)}</h3>
            <ul>
              {agentNames(group).map((name) => (
                <li key={name}>{name}</li>
              ))}
            </ul>
          </div>
        ))}
      </div>

      <h2>{t('welcome_privacy')}</h2>
      <p class="muted">{t('welcome_reads')}</p>
      <div class="card">
        <div class="kept">
          <div>
            <h3>{retentionDays ? t('welcome_keptFor', retentionDays) : t('welcome_keptForEver')}</h3>
            <p class="muted">{t('welcome_kept')}</p>
          </div>
          <div>
            <h3>{t('welcome_never')}</h3>
            <p class="muted">{t('welcome_neverKept')}</p>
          </div>
        </div>
        <p class="row muted">{t('welcome_titles')}</p>
        <PauseSwitch settings={settings} />
      </div>

      <footer>
        <a href="options.html">{t('welcome_options')}</a>
      </footer>
    </main>
  );
}
