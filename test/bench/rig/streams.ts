// Long answers in the shapes that their makers send. A run that is stored as completed was read to its end.

const TOKENS =
  'The| test| fails| because| it|’s| reading| `|config|.json|`| before| the| "|build|"| step|,| so| we| move| that| call| into| the| set|-up| and| run| it| again|.\n\n'.split(
    '|',
  );

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

function frames(count: number, first: string[], delta: (token: string) => string, last: string[]): string[] {
  const length = count - first.length - last.length;
  const deltas = Array.from({ length }, (_, index) => delta(TOKENS[index % TOKENS.length]!));
  return [...first, ...deltas, ...last];
}

const completion = (delta: object, finish_reason: string | null = null, more = {}) =>
  event({
    id: 'chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT',
    object: 'chat.completion.chunk',
    created: 1_798_236_000,
    model: 'gpt-5-mini',
    choices: [{ index: 0, delta, logprobs: null, finish_reason }],
    ...more,
  });

export const STREAMS = {
  'AI SDK': {
    protocol: 'ai-sdk',
    path: '/api/chat',
    request: { id: 'chat', trigger: 'submit-message', messages: [{ role: 'user', parts: [] }] },
    frames: (count: number) =>
      frames(
        count,
        [event({ type: 'start' }), event({ type: 'text-start', id: '0' })],
        (delta) => event({ type: 'text-delta', id: '0', delta }),
        [event({ type: 'finish', messageMetadata: { usage: { inputTokens: 1, outputTokens: count } } })],
      ),
  },
  'OpenAI Chat': {
    protocol: 'openai-chat',
    path: '/v1/chat/completions',
    request: { model: 'gpt-5-mini', stream: true, messages: [{ role: 'user', content: 'Why does it fail?' }] },
    frames: (count: number) =>
      frames(count, [completion({ role: 'assistant' })], (content) => completion({ content }), [
        completion({}, 'stop', { usage: { prompt_tokens: 1, completion_tokens: count } }),
      ]),
  },
  /** Only the reader of common words knows it, and that counts no tokens. */
  'home-made': {
    protocol: 'common',
    path: '/agent/send',
    request: { sessionId: 'session-1', prompt: 'Why does it fail?' },
    frames(count: number) {
      let seq = 0;
      const of = (type: string, more = {}) => event({ type, sessionId: 'session-1', seq: seq++, ...more });
      return frames(count, [of('turn_start')], (delta) => of('message_delta', { delta }), [of('turn_end')]);
    },
  },
};
