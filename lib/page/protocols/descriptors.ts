// The build replaces this module with the values of its exports, so importing it brings in no decoder.
import type { Descriptor } from '../../model/descriptor';
import { PROTOCOLS } from '.';

export const DESCRIPTORS: Record<string, Descriptor | undefined> = Object.fromEntries(
  PROTOCOLS.map(({ decoder: _decoder, patterns: _patterns, ...descriptor }) => [descriptor.id, descriptor]),
);
