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

/** Lets `after` see each successful call of a method or getter. What it returns, if anything, replaces the result. */
export function afterCall<Self extends object, Result = unknown>(
  owner: Self,
  name: PropertyKey,
  after: (self: Self, args: unknown[], result: Result) => Result | undefined | void,
): void {
  aroundCall<Self, Result>(owner, name, (call, self, args) => {
    const result = call();
    return quietly(() => after(self, args, result) as Result | undefined) ?? result;
  });
}

/** Puts `around` in the place of a method or getter, where the browser has it. `around` must guard its own faults. */
export function aroundCall<Self extends object, Result = unknown>(
  owner: Self,
  name: PropertyKey,
  around: (call: () => Result, self: Self, args: unknown[]) => Result,
): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  const slot = descriptor.get ? 'get' : 'value';
  const proxy = new Proxy(descriptor[slot] as Native, {
    apply: (native, self: Self, args: unknown[]) => around(() => apply(native, self, args) as Result, self, args),
  });
  Object.defineProperty(owner, name, { ...descriptor, [slot]: proxy });
}

/** Lets `around` build each instance of a global class. Subclasses and `instanceof` work as before. */
export function aroundConstruct<Instance extends object>(
  name: string,
  around: (build: (args: unknown[]) => Instance, args: unknown[]) => Instance,
): void {
  const scope = globalThis as unknown as Record<string, (new () => Instance) | undefined>;
  const native = scope[name];
  if (!native) return;
  const proxy: new () => Instance = new Proxy(native, {
    construct: (_, args, target) =>
      around((final) => construct(native, final, target === proxy ? native : target), args),
  });
  scope[name] = native.prototype.constructor = proxy;
  if (scope[`webkit${name}`] === native) scope[`webkit${name}`] = proxy;
}

export function afterConstruct<Instance extends object>(name: string, after: (instance: Instance) => void): void {
  aroundConstruct<Instance>(name, (build, args) => {
    const instance = build(args);
    quietly(() => after(instance));
    return instance;
  });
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
