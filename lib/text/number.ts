/** Stands for a figure that is not known. */
export const NONE = '–';

const COUNT = new Intl.NumberFormat();

export function countText(count: number): string {
  return COUNT.format(count);
}

/** "81%", "7.9%". A fraction that is neither none nor all never rounds to either. */
export function percentText(fraction: number): string {
  if (fraction > 0 && fraction < 0.001) return '<0.1%';
  const isNearEnd = fraction < 0.1 || fraction > 0.99;
  return `${Number((100 * (fraction < 1 ? Math.min(fraction, 0.999) : fraction)).toFixed(isNearEnd ? 1 : 0))}%`;
}

/** US dollars. A small amount keeps more digits: "$12.30", "$0.0042". */
export function costText(dollars: number): string {
  const digits = dollars > 0 && dollars < 1 ? Math.min(8, Math.max(4, 1 - Math.floor(Math.log10(dollars)))) : 2;
  return `$${dollars.toLocaleString(undefined, { minimumFractionDigits: 2, maximumFractionDigits: digits })}`;
}
