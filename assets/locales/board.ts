import type { Catalogue } from './catalogue';

export const board = {} satisfies Catalogue;
