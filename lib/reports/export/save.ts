/** The browser may still be asking where to put the file. */
const KEEP_MS = 10 * 60_000;

/** Hands a file to the browser through a link, which needs no permission. */
export function save(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
