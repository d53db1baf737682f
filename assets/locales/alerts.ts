import type { Catalogue } from './catalogue';

export const alerts = {} satisfies Catalogue;
