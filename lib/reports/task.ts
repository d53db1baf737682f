/** How the user follows and stops an export or an import. */
export interface Task {
  signal?: AbortSignal;
  /** From 0 to 1. */
  onProgress?(share: number): void;
}
