import type { Catalogue } from './catalogue';

export const overlay = {} satisfies Catalogue;
