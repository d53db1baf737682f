/** Stands for a figure that is not known. */
export const NONE = '–';

const COUNT = new Intl.NumberFormat();

export function countText(count: number): string {
  return COUNT.format(count);
}
