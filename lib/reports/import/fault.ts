import { t, type MessageKey } from '../../text/i18n';
import type { Mismatch } from './schema';

/** What is wrong with a file, and where, in the user's language. */
export class ImportFault extends Error {
  constructor(key: MessageKey, ...values: (string | number)[]) {
    super(t(key, ...values));
  }
}

/** The file may be no timeline at all, so the message goes on to name the file that is wanted. */
export class WrongFile extends ImportFault {
  constructor(key: MessageKey) {
    super('import_wanted', t(key));
  }
}

/** `within` is the place of what was being checked, such as `sessions[2]`. */
export function faultOf({ path, value, expected, detail }: Mismatch, within: string): ImportFault {
  const place = within + path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
  return wrongValue(place, value, t(`import_expected_${expected}`, detail));
}

export function wrongValue(place: string, value: unknown, wanted: string): ImportFault {
  if (value === undefined) return new ImportFault('import_missing', place);
  const shown = shownValue(value);
  return new ImportFault('import_wrong', place, shown.length > 40 ? `${shown.slice(0, 40)}…` : shown, wanted);
}

function shownValue(value: unknown): string {
  if (Array.isArray(value)) return '[…]';
  if (value && typeof value === 'object') return '{…}';
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}
