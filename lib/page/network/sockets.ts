// WebSockets, data channels and event sources. Our listeners are added first, and never touch the events.
import { EVENT_NAMES } from '../protocols/patterns';
import { frameOf, type Connection, type Router } from './connection';
import { spellingsOf } from './event-names';
import { afterCall, afterConstruct, quietly } from './wrap';

const connections = new WeakMap<object, Connection>();

export function tapSockets(route: Router): void {
  afterConstruct<WebSocket>('WebSocket', (socket) => {
    listen(socket, route({ via: 'websocket', url: new URL(socket.url), method: 'GET' }));
  });
  tapOutgoing(WebSocket.prototype);

  afterConstruct<EventSource>('EventSource', (source) => listenToSource(source, route));
  tapOutgoing(EventSource.prototype);

  // Browsers can be set to have no WebRTC.
  if (!('RTCPeerConnection' in globalThis)) return;
  const onChannel = (channel: RTCDataChannel): void =>
    listen(channel, route({ via: 'datachannel', url: new URL(location.href), method: channel.label }));
  afterConstruct<RTCPeerConnection>('RTCPeerConnection', (peer) => {
    peer.addEventListener('datachannel', ({ channel }) => quietly(() => onChannel(channel)));
  });
  afterCall(RTCPeerConnection.prototype, 'createDataChannel', (peer, _, channel: RTCDataChannel) => onChannel(channel));
  tapOutgoing(RTCDataChannel.prototype);
}

function tapOutgoing(prototype: object): void {
  afterCall(prototype, 'send', (self, [data]) => {
    const connection = connections.get(self);
    const frame = connection?.isWanted ? frameOf(data) : undefined;
    if (frame) connection?.sent(frame);
  });
  afterCall(prototype, 'close', (self) => connections.get(self)?.close('aborted'));
}

function listen(socket: EventTarget, connection: Connection | undefined): void {
  if (!connection) return;
  connections.set(socket, connection);
  /** Set while a Blob is being read, so that later messages wait their turn. */
  let reading: Promise<void> | undefined;
  const inTurn = (step: () => void | Promise<void>): void => {
    const turn = (reading = (reading ?? Promise.resolve()).then(step).catch(() => {}));
    void turn.then(() => (reading = reading === turn ? undefined : reading));
  };
  const deliver = (data: unknown): void => {
    const frame = frameOf(data);
    if (frame) connection.received(frame);
  };

  socket.addEventListener('message', (event) => {
    // Inference may come to want a socket that no decoder does.
    if (!connection.isWanted) return;
    const { data } = event as MessageEvent<unknown>;
    if (data instanceof Blob) inTurn(() => data.arrayBuffer().then(deliver));
    else if (reading) inTurn(() => deliver(data));
    else quietly(() => deliver(data));
  });
  socket.addEventListener('close', (event) => {
    inTurn(() => connection.close((event as Partial<CloseEvent>).wasClean === false ? 'failed' : 'ended'));
  });
}

/** An event source reconnects by itself. Each attempt is a connection of its own. */
function listenToSource(source: EventSource, route: Router): void {
  const connect = (): Connection | undefined => {
    const connection = route({ via: 'eventsource', url: new URL(source.url), method: 'GET' });
    if (connection) connections.set(source, connection);
    return connection;
  };
  let connection = connect();
  if (!connection) return;
  let isDown = false;

  const onMessage = ({ type, data }: Partial<MessageEvent<unknown>>): void => {
    const frame = connection?.isWanted ? frameOf(data, type === 'message' ? undefined : type) : undefined;
    if (frame) connection?.received(frame);
  };
  for (const name of EVENT_NAMES.flatMap(spellingsOf)) source.addEventListener(name, onMessage);
  source.addEventListener('error', (event) => {
    // A server may name one of its own events "error".
    if (event instanceof MessageEvent) return;
    isDown = true;
    connection?.close('failed');
  });
  source.addEventListener('open', () => {
    if (isDown) connection = quietly(connect);
    isDown = false;
  });
}
