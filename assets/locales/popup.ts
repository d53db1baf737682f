import type { Catalogue } from './catalogue';

export const popup = {} satisfies Catalogue;
