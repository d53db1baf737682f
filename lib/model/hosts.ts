/** Waitlight is on by itself here, on any port. */
export const LOCAL_HOSTS = ['*://localhost/*', '*://*.localhost/*', '*://127.0.0.1/*', '*://[::1]/*'];

export function isLocal(origin: string): boolean {
  return /^https?:\/\/((.+\.)?localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(origin);
}
