const CHANNEL = 'waitlight history';

/** Tells the extension's open pages which sessions changed. With no keys, any may have. */
export function announceChange(keys?: string[]): void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage(keys);
  channel.close();
}

/** Returns the way to stop. */
export function watchHistory(listener: (keys: string[] | undefined) => void): () => void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.addEventListener('message', ({ data }: MessageEvent<string[] | undefined>) => listener(data ?? undefined));
  return () => channel.close();
}
