import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { command } from '../../lib/messaging/command';
import { recentTools } from '../../lib/storage/history/survey';
import { t } from '../../lib/text/i18n';
import { LIMITS } from '../../lib/model/limits';
import {
  DEFAULT_WAIT_DELAY_SECONDS,
  toolSettings,
  writeSettings,
  type Changes,
  type ToolSettings,
} from '../../lib/storage/settings';
import { confirmed } from '../ui/Dialog';
import { AddForm, NumberField, seconds, Switch, TextField } from './Fields';
import { useLocalVoices, useSurvey } from './hooks';
import type { SectionProps } from './section';

const MOST = { label: 40, message: 200, chips: 10 };

/** With no `changes`, removes the tool. */
function writeTool(name: string, changes?: Changes<ToolSettings>): Promise<void> {
  return command('changeTool', { name, changes });
}

export function Tools({ settings }: SectionProps): JSX.Element {
  const hasVoice = useLocalVoices().length > 0;
  const [added, setAdded] = useState<string>();
  const names = Object.keys(settings.tools).sort();
  const suggestions = (useSurvey(recentTools).value ?? []).filter((name) => !names.includes(name));

  async function add(text: string): Promise<string | undefined> {
    const name = text.trim();
    if (!name) return t('options_badTool');
    if (name.length > LIMITS.name) return t('options_tooLong', LIMITS.name);
    setAdded(name);
    await writeTool(name, {});
    return undefined;
  }
  return (
    <>
      <div class="card">
        {names.map((name) => (
          <Tool key={name} name={name} own={toolSettings(settings, name)} isNew={name === added} />
        ))}
        <div>
          <AddForm
            label={t('options_addTool')}
            hint={t('options_addToolHint')}
            example="web_search"
            suggestions={suggestions}
            onAdd={add}
          />
          {suggestions.length > 0 && (
            <div class="actions" role="group" aria-labelledby="seen-tools">
              <span id="seen-tools" class="muted">
                {t('options_seenTools')}
              </span>
              {suggestions.slice(0, MOST.chips).map((name) => (
                <button key={name} class="small chip" onClick={() => add(name)}>
                  {name}
                </button>
              ))}
            </div>
          )}
        </div>
      </div>
      <div class="card">
        <Switch
          label={t('options_speak')}
          hint={t('options_speakHint')}
          fault={settings.speak && !hasVoice ? t('options_noVoice') : undefined}
          isOn={settings.speak}
          onChange={(speak) => writeSettings({ speak })}
        />
      </div>
    </>
  );
}

function Tool({ name, own, isNew }: { name: string; own: ToolSettings; isNew: boolean }): JSX.Element {
  const text = (field: 'label' | 'waitMessage' | 'errorMessage'): JSX.Element => (
    <TextField
      label={t(`options_tool_${field}`)}
      example={t(`options_example_${field}`)}
      most={field === 'label' ? MOST.label : MOST.message}
      value={own[field]}
      onChange={(value) => writeTool(name, { [field]: value || null })}
    />
  );
  async function remove(): Promise<void> {
    const question = { title: t('options_removeToolAsk', name), detail: t('options_removeToolDetail') };
    const isBlank = Object.keys(own).length === 0;
    if (isBlank || (await confirmed({ ...question, action: t('options_removeTool') }))) await writeTool(name);
  }
  return (
    <details class="tool" ref={isNew ? reveal : undefined}>
      <summary>
        <code>{name}</code>
        <span class="muted">{own.label}</span>
      </summary>
      {text('label')}
      {text('waitMessage')}
      <NumberField
        label={t('options_tool_waitDelay')}
        unit={seconds}
        range={{ least: 0, most: 3600 }}
        value={own.waitDelaySeconds ?? DEFAULT_WAIT_DELAY_SECONDS}
        onChange={(waitDelaySeconds) => writeTool(name, { waitDelaySeconds })}
      />
      {text('errorMessage')}
      <div class="actions">
        <button class="small" onClick={remove}>
          {t('options_removeTool')}
        </button>
      </div>
    </details>
  );
}

function reveal(details: HTMLDetailsElement | null): void {
  if (!details) return;
  details.open = true;
  details.querySelector('input')?.focus();
}
