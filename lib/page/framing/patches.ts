/** A change to the value at path `p`. A patch with no path has the one before it, and a list of patches is a batch. */
export interface Patch {
  p?: string;
  v?: unknown;
}

/** Text appended to the path before, which is most of a stream and needs no parsing. */
export const MORE_TEXT = /^\{"v": ?"/;
export const isMoreText = (json: string): boolean => MORE_TEXT.test(json);

/** Reads one stream of patches. Each gives the full paths that it changes, and their values. */
export function createPatchReader(): (patch: Patch) => [path: string, value: unknown][] {
  let latest = '';
  function flatten(path: string, value: unknown): [string, unknown][] {
    if (!Array.isArray(value) || typeof value[0]?.p !== 'string') return [[path, value]];
    let inner = '';
    return value.flatMap(({ p = inner, v }: Patch) => {
      inner = p;
      return flatten(path && !p.startsWith('/') ? `${path}/${p}` : p, v);
    });
  }
  return ({ p = latest, v }) => (v === undefined ? [] : flatten((latest = p), v));
}
