/** Each version's schema, whole, as it was released. Never change one: add the next. */
export const SCHEMAS: Record<number, Record<string, { keyPath: KeyPath; indexes: Record<string, KeyPath> }>> = {
  1: {
    runs: { keyPath: ['session', 'startedAt'], indexes: { startedAt: 'startedAt' } },
    sessions: {
      keyPath: 'key',
      indexes: { origin: ['origin', 'updatedAt'], parent: ['origin', 'parentId'], updatedAt: 'updatedAt' },
    },
    spans: { keyPath: ['session', 'startedAt', 'page'], indexes: {} },
    states: { keyPath: 'key', indexes: { liveIn: 'liveIn', openIn: 'openIn' } },
    usage: { keyPath: 'origin', indexes: {} },
  },
  2: {
    journals: {
      keyPath: ['session', 'startedAt'],
      indexes: { endedAt: 'endedAt', liveIn: 'liveIn', names: 'names', openIn: 'openIn' },
    },
    runs: { keyPath: ['session', 'startedAt'], indexes: { id: ['session', 'id'], startedAt: 'startedAt' } },
    sessions: {
      keyPath: 'key',
      indexes: { origin: ['origin', 'updatedAt'], parent: ['origin', 'parentId'], updatedAt: 'updatedAt' },
    },
    signals: { keyPath: ['session', 'startedAt', 'page'], indexes: {} },
    spans: { keyPath: ['session', 'startedAt', 'page'], indexes: {} },
    undo: { keyPath: null, indexes: {} },
    usage: { keyPath: 'origin', indexes: {} },
  },
};
SCHEMAS[3] = { ...SCHEMAS[2]!, fences: { keyPath: ['scope', 'from'], indexes: {} } };

type KeyPath = string | string[] | null;
