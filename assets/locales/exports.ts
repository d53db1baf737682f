import type { Catalogue } from './catalogue';

export const exported = {} satisfies Catalogue;
