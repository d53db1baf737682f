import type { Site } from './site';

/** One for each protocol. Those with no page of their own have only a name. */
const SITES: Site[] = [
  // Named harnesses

  // Open protocols
  { protocol: 'ai-sdk', name: 'AI SDK' },

  // Model APIs called from the page

  // Home-made agents
];

export function siteOf(protocol: string | undefined): Site | undefined {
  return SITES.find((site) => site.protocol === protocol);
}

export function harnessName(protocol: string): string {
  return siteOf(protocol)?.name ?? protocol;
}
