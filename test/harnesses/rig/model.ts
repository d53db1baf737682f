import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Driver } from './driver.ts';
import { MARKER, promptFor, readPrompt, type Call, type Step } from './scripts.ts';
import type { Truth } from './truth.ts';
import { workCommand } from './work.ts';

export interface Model {
  /** The `/v1` address of an OpenAI-compatible chat completions API. */
  url: string;
  truth: Truth[];
  close(): void;
}

const TOKEN_MS = 100;
export const USAGE = { prompt_tokens: 120, completion_tokens: 30, total_tokens: 150 };
const HEAD = { id: 'scripted', created: 1, model: 'scripted' };

/** Finds the newest prompt in a conversation, and how many steps of its script have been played. */
function findStep(messages: { role: string; content: unknown }[]) {
  const prompts = messages.map(({ role, content }) => role === 'user' && readPrompt(JSON.stringify(content)));
  // A subagent's report can quote its prompt to the parent, which is not to play it.
  const isSubagent = (prompt: (typeof prompts)[number]) => prompt && prompt.play.endsWith('.sub');
  const start = prompts.findLastIndex((prompt) => prompt && isSubagent(prompt) === isSubagent(prompts.find(Boolean)));
  const prompt = prompts[start];
  if (!prompt) return undefined;
  const index = messages.slice(start).filter(({ role }) => role === 'assistant').length;
  return { play: prompt.play, index, step: prompt.steps[index] ?? { text: TOKEN_MS } };
}

function spell(tools: Driver['tools'], call: Call, callId: string, play: string) {
  if (call.kind === 'work') return tools.work(workCommand(call, callId), call.needsApproval ?? false);
  if (call.kind === 'question') return tools.question!(`Which ${MARKER}?`, [`Left ${MARKER}`, `Right ${MARKER}`]);
  return tools.subagent!(promptFor(call.script, `${play}.sub`));
}

/** Yields one step's deltas in real time, and logs each phase as it begins. */
async function* playStep(
  step: Step,
  { play, index, tools }: { play: string; index: number; tools: Driver['tools'] },
  log: (what: Truth['what'], more?: Partial<Truth>) => void,
) {
  async function* tokens(ms: number, delta: object) {
    for (const end = Date.now() + ms; Date.now() < end; await sleep(Math.min(step.token ?? TOKEN_MS, end - Date.now())))
      yield delta;
  }
  await sleep(step.silence ?? 0);
  if (step.reasoning) log('reasoning');
  yield* tokens(step.reasoning ?? 0, { reasoning_content: `Thinking ${MARKER}. ` });
  if (step.text) log('text');
  yield* tokens(step.text ?? 0, { content: `Saying ${MARKER}. ` });
  for (const [n, call] of (step.calls ?? []).entries()) {
    const id = `call_${play.replaceAll('.', '_')}_${index}_${n}`;
    const { name, input } = spell(tools, call, id, play);
    const asks = call.kind === 'question' || (call.kind === 'work' && call.needsApproval);
    const text = JSON.stringify(input);
    log('call', { callId: id, tool: name, asks });
    yield { tool_calls: [{ index: n, id, type: 'function', function: { name, arguments: text.slice(0, 4) } }] };
    await sleep(step.writing ?? 20);
    yield { tool_calls: [{ index: n, function: { arguments: text.slice(4) } }] };
  }
  log(step.calls ? 'step-end' : 'last-step-end');
}

/** Starts a model that plays the script named in the prompt. It only streams, except for side requests. */
export async function startModel(tools: Driver['tools']): Promise<Model> {
  const truth: Truth[] = [];
  const attempts = new Map<string, number>();

  async function answer(request: http.IncomingMessage, response: http.ServerResponse) {
    const reply = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const send = (delta: object, finish_reason: string | null = null, more = {}) => {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      const choices = [{ index: 0, delta: { role: 'assistant', ...delta }, finish_reason }];
      response.write(`data: ${JSON.stringify({ ...HEAD, object: 'chat.completion.chunk', choices, ...more })}\n\n`);
    };
    const finish = (reason: string) => {
      send({}, reason, { usage: USAGE });
      response.end('data: [DONE]\n\n');
    };

    if (request.method === 'GET') return reply(200, { object: 'list', data: [{ id: 'scripted', object: 'model' }] });
    const body: any = await json(request);
    // A request without tools is on the side: a title or a summary.
    const found = body.tools?.length ? findStep(body.messages) : undefined;
    if (!found) {
      const message = { role: 'assistant', content: `Title ${MARKER}` };
      const choices = [{ index: 0, message, finish_reason: 'stop' }];
      if (!body.stream) return reply(200, { ...HEAD, object: 'chat.completion', choices, usage: USAGE });
      send(message);
      return finish('stop');
    }

    const { play, index, step } = found;
    const log = (what: Truth['what'], more = {}) => void truth.push({ at: Date.now(), play, what, ...more });
    const attempt = attempts.get(`${play} ${index}`) ?? 0;
    attempts.set(`${play} ${index}`, attempt + 1);
    log('request');
    const refusal = step.refusals?.[attempt];
    if (refusal) {
      log('refusal');
      return reply(refusal, { error: { message: `Refused ${MARKER}` } });
    }
    for await (const delta of playStep(step, { play, index, tools }, log)) {
      if (response.destroyed) return;
      send(delta);
    }
    finish(step.calls ? 'tool_calls' : 'stop');
  }

  const server = http.createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    truth,
    close: () => server.close().closeAllConnections(),
  };
}
