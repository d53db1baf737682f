// The user's labels for tools. Like the language, they hold for all the text of a page.
let labels = new Map<string, string>();

export function setLabels(tools: Record<string, { label?: string }>): void {
  labels = new Map(Object.entries(tools).flatMap(([tool, { label }]) => (label?.trim() ? [[tool, label.trim()]] : [])));
}

export function labelOf(tool: string): string {
  return labels.get(tool) ?? tool;
}

/** A key for a view that keeps the text that it has drawn. It changes with the labels. */
export function labelledKey(key: string): string {
  return JSON.stringify([key, ...labels]);
}
