import type { Catalogue } from './catalogue';

export const options = {} satisfies Catalogue;
