import { once } from 'node:events';
import net from 'node:net';

/** Below the ports that the system hands out, to `listen(0)` and to every outgoing connection. */
const [FIRST, LAST] = [20_000, 30_000];
/** A harness may also take ports just above its own. */
const STEP = 200;

async function hold(port: number): Promise<net.Server | undefined> {
  const server = net.createServer().listen(port, '127.0.0.1').unref();
  return once(server, 'listening').then(
    () => server,
    () => undefined,
  );
}

/** A port that stays free while its harness starts or is down. Holding the one below it keeps other tests away. */
export async function reservePort() {
  for (let port = FIRST; port < LAST; port += STEP) {
    const lock = await hold(port - 1);
    const trial = lock && (await hold(port));
    if (trial) {
      await once(trial.close(), 'close');
      return { port, release: () => void lock.close() };
    }
    lock?.close();
  }
  throw new Error('No port is free');
}
