import { STORES, write } from '../../lib/storage/history/database.ts';

/** As in a new install. The user's own "delete everything" would leave a fence. */
export const emptyHistory = () => write((tx) => Promise.all(STORES.map((name) => tx.objectStore(name).clear())));

/** The stores that hold anything of a run. */
export const HISTORY_STORES = STORES.filter((name) => name !== 'fences');
