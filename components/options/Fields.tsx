import type { ComponentChildren, JSX, TargetedKeyboardEvent } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { t } from '../../lib/text/i18n';
import { useDraft } from './draft';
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
  /** For the number that the field shows. */
  unit(count: number): string;
  onChange(value: number): Promise<void>;
  /** For a change that deletes something. It waits until the user agrees. */
  guard?: { applies(value: number, before: number): boolean; hint: string; confirm(value: number): Promise<boolean> };
}

/** A whole number, saved by Enter or by leaving the field or the page: on its way to 600 it is 6. Escape drops it. */
export function NumberField({ value, range, unit, onChange, guard, label, hint }: NumberProps): JSX.Element {
  const id = useId();
  const [draft, setDraft] = useState<string>();
  const [isBad, setBad] = useState(false);
  const isAsking = useRef(false);
  const typed = parseWhole(draft ?? '', range);
  const isGuarded = (number?: number): boolean => number !== undefined && !!guard?.applies(number, value);

  useLayoutEffect(() => {
    // A tab that is closed does not leave its field first.
    const save = (): void => void (typed !== undefined && !isGuarded(typed) && onChange(typed));
    addEventListener('beforeunload', save);
    return () => removeEventListener('beforeunload', save);
  });
  // What was typed stays until the saved number is back from storage, or the old one would show in between.
  useLayoutEffect(
    () => setDraft((latest) => (parseWhole(latest ?? '', range) === value ? undefined : latest)),
    [value],
  );
  function type(text?: string): void {
    setDraft(text);
    if (text === undefined || parseWhole(text, range) !== undefined) setBad(false);
  }
  async function finish(text: string): Promise<void> {
    // The dialog takes the focus, which would finish the field again.
    if (isAsking.current) return;
    const number = parseWhole(text, range);
    if (number === undefined) return setBad(true);
    isAsking.current = isGuarded(number);
    const isAgreed = !isAsking.current || (await guard!.confirm(number).finally(() => (isAsking.current = false)));
    if (isAgreed && number !== value) await onChange(number);
    else setDraft((latest) => (latest === text ? undefined : latest));
  }
  function onKeyDown({ key, currentTarget }: TargetedKeyboardEvent<HTMLInputElement>): void {
    if (key === 'Enter') void finish(currentTarget.value);
    if (key === 'Escape') type(undefined);
  }
  return (
    <Row
      id={id}
      label={label}
      hint={isGuarded(typed) ? guard!.hint : hint}
      fault={isBad ? t('options_badNumber', range.least, range.most, value) : undefined}
    >
      <span class="number">
        <input
          id={id}
          inputMode="numeric"
          autocomplete="off"
          value={draft ?? value}
          aria-invalid={isBad}
          aria-describedby={`${id}-unit ${id}-about`}
          onInput={({ currentTarget }) => type(currentTarget.value)}
          onBlur={({ currentTarget }) => finish(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <span id={`${id}-unit`} class="muted">
          {unit(typed ?? value)}
        </span>
      </span>
    </Row>
  );
}

export const seconds = (): string => t('options_seconds');

interface TextProps {
  label: string;
  value?: string;
  example: string;
  most: number;
  onChange(text: string): unknown;
}

/** Saved as it is typed. While it is too long, the text from before stays saved. */
export function TextField({ label, value = '', example, most, onChange }: TextProps): JSX.Element {
  const id = useId();
  const draft = useDraft(value, onChange);
  const shown = draft.text ?? value;
  const fits = (text: string): boolean => text.trim().length <= most;
  return (
    <Row id={id} label={label} fault={fits(shown) ? undefined : t('options_tooLong', most)}>
      <input
        id={id}
        class="text"
        autocomplete="off"
        value={shown}
        placeholder={example}
        aria-invalid={!fits(shown)}
        aria-describedby={`${id}-about`}
        onBlur={({ currentTarget }) => draft.finish({ keepsText: !fits(currentTarget.value) })}
        onInput={({ currentTarget: { value: text } }) => draft.type(text, fits(text) ? text.trim() : undefined)}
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
