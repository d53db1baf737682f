/** A wire shape as a decoder may assume it: any field, at any depth, can be missing. */
export type Loose<T> = T extends string
  ? T
  : T extends (infer Item)[]
    ? Loose<Item>[]
    : T extends object
      ? { [Key in keyof T]?: Loose<T[Key]> }
      : T;

export function parseJson<T>(text: string): Loose<T> | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text) as Loose<T>;
  } catch {
    return undefined;
  }
}
