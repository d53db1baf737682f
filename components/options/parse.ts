// What people type into the options, read as they mean it.
import { isLocal } from '../../lib/model/hosts';

export interface Range {
  least: number;
  most: number;
}

/** A whole number within `range`, or nothing. Full-width digits from a Chinese keyboard count. */
export function parseWhole(text: string, { least, most }: Range): number | undefined {
  const digits = text.normalize('NFKC').trim();
  const value = /^\d+$/.test(digits) ? Number(digits) : NaN;
  return value >= least && value <= most ? value : undefined;
}

/**
 * The origin of a web address, or nothing. A number alone is a port of localhost. With no scheme, local hosts and IP
 * addresses are `http`, and the rest `https`.
 */
export function parseOrigin(text: string): string | undefined {
  const address = text
    .normalize('NFKC')
    .trim()
    .replace(/^:?(?=\d+($|[/?#]))/, 'localhost:');
  const hasScheme = /^[a-z][\w+.-]*:(?!\d)/i.test(address);
  const url = URL.parse(hasScheme ? address : `http://${address}`);
  // A wildcard would ask the browser for many sites.
  if (!url || !/^https?:$/.test(url.protocol) || !/^([\w-]+(\.[\w-]+)*\.?|\[.+\])$/.test(url.hostname))
    return undefined;
  // The parser completes numbers in ways that nobody means: it reads "192.168.1" as 192.168.0.1.
  const isIpv4 = /^[\d.]+$/.test(url.hostname);
  if (url.port === '0' || (isIpv4 && !address.replaceAll('。', '.').includes(url.hostname))) return undefined;
  const isPlain = hasScheme || isLocal(url.origin) || isIpv4 || url.hostname.startsWith('[');
  return isPlain ? url.origin : new URL(`https://${address}`).origin;
}
