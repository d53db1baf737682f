import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';

export type Served = Awaited<ReturnType<typeof serve>>;

/** The system hands a port out again, and a browser would still have the history of that origin. */
const used = new Set<number>();

/** Serves on a free loopback port. A route is a page's HTML, a script if its path ends in `.js`, or a handler. */
export async function serve(routes: Record<string, string | http.RequestListener>, port = 0) {
  const server = http.createServer((request, response) => {
    const { pathname } = new URL(request.url!, 'http://localhost');
    const route = routes[pathname] ?? routes['*'];
    if (typeof route === 'function') return route(request, response);
    const type = pathname.endsWith('.js') ? 'text/javascript' : 'text/html';
    response.writeHead(route === undefined ? 404 : 200, { 'content-type': `${type}; charset=utf-8` }).end(route);
  });
  const portOf = () => (server.address() as AddressInfo).port;
  await once(server.listen(port, '127.0.0.1'), 'listening');
  while (port === 0 && used.has(portOf())) await once(server.close().listen(0, '127.0.0.1'), 'listening');
  used.add(portOf());
  return {
    server,
    origin: `http://127.0.0.1:${portOf()}`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
