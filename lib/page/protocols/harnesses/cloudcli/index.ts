// CloudCLI, a web UI for Claude Code and Codex. Its server puts both into one format of its own, on one WebSocket for all
// sessions. Seen on 1.37.3.
import { LIMITS } from '../../../../model/limits';
import * as say from '../../../decoding/facts';
import type { Listener, Protocol } from '../../protocol';
import { readMessage, type Chat, type Message } from './messages';

interface Command {
  type: string;
  sessionId: string;
  sessions: { sessionId: string; lastSeq: number }[];
  options: { model: string; toolsSettings: object };
  requestId: string;
  allow: boolean;
}

/** The server tells of every project as the page loads, and of every session that changes on disk. */
const LISTING = /^(loading_progress|session_upserted)$/;

export const cloudCli: Protocol = {
  id: 'cloudcli',
  name: 'CloudCLI',
  patterns: { path: /sessions\/running$/ },
  // Selectors from 1.37.3. The button's label is translated.
  modelButton: '.chat-composer-shell button[aria-haspopup="menu"]:has(> .truncate)',
  sessionIn: { pattern: /\/session\/([^/?#]+)/, namedLate: true },
  openBy: { address: 'push', path: '/session/{id}' },
  decoder: () => (link) => (link.via === 'websocket' && link.url.pathname.endsWith('/ws') ? listen() : undefined),
};

function listen(): Listener {
  const chats = new Map<string | undefined, Chat>();
  const denied: Chat['denied'] = new Set();
  let isOurs = false;

  function chatOf(session: string | undefined): Chat {
    if (chats.size > LIMITS.sessionsInTab) chats.delete(chats.keys().next().value);
    return chats.get(session) ?? chats.set(session, { denied }).get(session)!;
  }

  return {
    sent(frame) {
      const { type, sessionId: session, sessions, options, requestId, allow } = frame.json<Command>() ?? {};
      if (type === 'chat.permission-response' && !allow) denied.add(requestId);
      if (type === 'chat.subscribe') for (const each of sessions ?? []) chatOf(each.sessionId).skipsTo = each.lastSeq;
      const isPrompt = type === 'chat.send' || type === 'chat.edit-send';
      // Any chat may have a `chat.send`.
      isOurs ||= isPrompt && !!options?.toolsSettings;
      if (!isOurs || !session) return undefined;
      const model = options?.model !== 'default' && say.model(options?.model);
      return [say.feed(), say.about({ session }, isPrompt && [say.PROMPT, model], type === 'chat.abort' && say.STOP)];
    },
    received(frame) {
      const message = frame.json<Message>() ?? {};
      const { kind = '', sessionId: session } = message;
      const isListing = LISTING.test(kind);
      isOurs ||= isListing || (kind === 'chat_subscribed' && 'isProcessing' in message);
      if (!isOurs) return !kind && say.RELEASE;
      return [say.feed(), !!session && !isListing && say.about({ session }, readMessage(message, chatOf(session)))];
    },
  };
}
