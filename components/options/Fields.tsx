import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useState } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { parseWhole, type Range } from './parse';
import './fields.css';

interface Labelled {
  label: string;
  hint?: string;
}

interface RowProps extends Labelled {
  /** Of the control. The texts that describe it have this id with `-about`. */
  id: string;
  fault?: string;
  children: ComponentChildren;
}

/** A label with its explanation, and a control at the far side. */
export function Row({ id, label, hint, fault, children }: RowProps): JSX.Element {
  return (
    <div class="row">
      <div class="words">
        <label for={id}>{label}</label>
        <div id={`${id}-about`}>
          {/* In the hint's place, so that the page does not move under a click that left the field. */}
          {fault ? <Fault text={fault} /> : hint && <p class="muted">{hint}</p>}
        </div>
      </div>
      {children}
    </div>
  );
}

export function Fault({ text }: { text?: string }): JSX.Element | null {
  return text ? (
    <p class="fault" role="alert">
      {text}
    </p>
  ) : null;
}

interface SwitchProps extends Labelled {
  isOn: boolean;
  fault?: string;
  onChange(isOn: boolean): unknown;
}

/** It moves only when `isOn` does, so a change that was refused never shows as made. */
export function Switch({ isOn, onChange, ...words }: SwitchProps): JSX.Element {
  const id = useId();
  return (
    <Row id={id} {...words}>
      <button
        id={id}
        type="button"
        role="switch"
        aria-checked={isOn}
        aria-describedby={`${id}-about`}
        onClick={() => onChange(!isOn)}
      />
    </Row>
  );
}

interface NumberProps extends Labelled {
  value: number;
  range: Range;
  unit: string;
  /** Resolves to false if the user thought better of it. */
  onChange(value: number): Promise<boolean | void>;
}

/** A whole number, taken on Enter or on leaving the field and never while it is half typed. */
export function NumberField({ value, range, unit, onChange, ...words }: NumberProps): JSX.Element {
  const id = useId();
  const [draft, setDraft] = useState<string>();
  const [isBad, setBad] = useState(false);
  const reset = (): void => (setDraft(undefined), setBad(false));
  // Once it is stored, the stored value shows again, and so do changes from other tabs.
  useLayoutEffect(() => void (parseWhole(draft ?? '', range) === value && reset()), [value]);

  async function take(text: string): Promise<void> {
    const next = parseWhole(text, range);
    setBad(next === undefined);
    if (next !== undefined && (next === value || (await onChange(next)) === false)) reset();
  }
  return (
    <Row id={id} {...words} fault={isBad ? t('options_badNumber', range.least, range.most, value) : undefined}>
      <span class="number">
        <input
          id={id}
          inputMode="numeric"
          autocomplete="off"
          value={draft ?? value}
          aria-invalid={isBad}
          aria-describedby={`${id}-unit ${id}-about`}
          onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          onChange={({ currentTarget }) => take(currentTarget.value)}
          onKeyDown={({ key }) => key === 'Escape' && reset()}
        />
        <span id={`${id}-unit`} class="muted">
          {unit}
        </span>
      </span>
    </Row>
  );
}

interface TextProps {
  label: string;
  value?: string;
  example: string;
  most: number;
  /** With nothing if the field is blank. */
  onChange(text: string | undefined): unknown;
}

/** Saved as it is typed. */
export function TextField({ label, value = '', example, most, onChange }: TextProps): JSX.Element {
  const id = useId();
  const [draft, setDraft] = useState<string>();
  const shown = draft ?? value;
  const isTooLong = shown.trim().length > most;
  return (
    <Row id={id} label={label} fault={isTooLong ? t('options_tooLong', most) : undefined}>
      <input
        id={id}
        class="text"
        autocomplete="off"
        value={shown}
        placeholder={example}
        aria-invalid={isTooLong}
        aria-describedby={`${id}-about`}
        onBlur={() => isTooLong || setDraft(undefined)}
        onInput={({ currentTarget: { value: text } }) => {
          setDraft(text);
          if (text.trim().length <= most) onChange(text.trim() || undefined);
        }}
      />
    </Row>
  );
}

interface AddProps extends Labelled {
  example: string;
  suggestions?: string[];
  /** Resolves to what is wrong, if anything is. The text then stays in the field. */
  onAdd(text: string): Promise<string | undefined>;
}

export function AddForm({ example, suggestions = [], onAdd, ...words }: AddProps): JSX.Element {
  const id = useId();
  const [text, setText] = useState('');
  const [fault, setFault] = useState<string>();
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const found = await onAdd(text);
    setFault(found);
    if (!found) setText('');
  }
  return (
    <form onSubmit={submit}>
      <Row id={id} {...words} fault={fault}>
        <span class="add">
          <input
            id={id}
            list={`${id}-list`}
            autocomplete="off"
            spellcheck={false}
            value={text}
            placeholder={example}
            aria-invalid={fault !== undefined}
            aria-describedby={`${id}-about`}
            onInput={({ currentTarget }) => setText(currentTarget.value)}
          />
          <button>{t('options_add')}</button>
        </span>
      </Row>
      <datalist id={`${id}-list`}>
        {suggestions.map((suggestion) => (
          <option key={suggestion} value={suggestion} />
        ))}
      </datalist>
    </form>
  );
}
