// Natives are wrapped in proxies, which keep their name, length, prototype and statics.
const { apply, construct } = Reflect;

type Native = (...args: never[]) => unknown;

/** Runs our own code so that no fault of it can reach the page. */
export function quietly<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Lets `after` see each successful call of a method or getter. */
export function afterCall<Self extends object, Result = unknown>(
  owner: Self,
  name: PropertyKey,
  after: (self: Self, args: unknown[], result: Result) => void,
): void {
  aroundCall<Self, Result>(owner, name, (call, self, args) => {
    const result = call();
    quietly(() => after(self, args, result));
    return result;
  });
}

/**
 * Puts `around` in the place of a method or getter, where the browser has it. `call` runs the native, by default as the
 * page called it. `around` must guard its own faults.
 */
export function aroundCall<Self extends object, Result = unknown>(
  owner: Self,
  name: PropertyKey,
  around: (call: (self?: Self, args?: unknown[]) => Result, self: Self, args: unknown[]) => Result,
): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  const slot = descriptor.get ? 'get' : 'value';
  const proxy = new Proxy(descriptor[slot] as Native, {
    apply: (native, self: Self, args: unknown[]) =>
      around((own = self, given = args) => apply(native, own, given) as Result, self, args),
  });
  Object.defineProperty(owner, name, { ...descriptor, [slot]: proxy });
}

/** Lets `after` see each new instance of a global class. Subclasses and `instanceof` work as before. */
export function afterConstruct<Instance extends object>(name: string, after: (instance: Instance) => void): void {
  const scope = globalThis as unknown as Record<string, (new () => Instance) | undefined>;
  const native = scope[name];
  if (!native) return;
  const proxy: new () => Instance = new Proxy(native, {
    construct(_, args, target) {
      const instance = construct(native, args, target === proxy ? native : target) as Instance;
      quietly(() => after(instance));
      return instance;
    },
  });
  scope[name] = native.prototype.constructor = proxy;
  if (scope[`webkit${name}`] === native) scope[`webkit${name}`] = proxy;
}

/**
 * A promise that settles like `promise`, once we have looked. The page gets this one, since listening to the original
 * would mark its rejection as handled.
 */
export function observed<T>(
  promise: Promise<T>,
  value: (value: T) => void,
  error: (error: unknown) => void,
): Promise<T> {
  return promise.then(
    (result) => (quietly(() => value(result)), result),
    (reason: unknown) => {
      quietly(() => error(reason));
      throw reason;
    },
  );
}
