import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';

/** A model request in a form that every API shares. Its text is read to tell requests apart, and is never emitted. */
export interface ModelRequest {
  model?: string;
  isStreamed?: boolean;
  system?: unknown;
  /** The conversation, oldest first. */
  turns: Turn[];
  tools?: unknown[];
  /** The reply must be a call to a named tool. */
  isForced?: boolean;
  wantsJson?: boolean;
  maxTokens?: number;
  isWarmUp?: boolean;
}

export interface Turn {
  role?: string;
  content?: unknown;
  /** What the page says of the calls that it was left with. */
  results?: Result[];
}

/** A message in OpenAI's form, which others have copied. */
export interface ChatMessage {
  role: string;
  content: unknown;
  tool_call_id: string;
}

export function turnOf({ role, content, tool_call_id: call }: Loose<ChatMessage>): Turn {
  return { role, content, results: role === 'tool' || role === 'function' ? [{ call, output: content }] : [] };
}

export interface Result {
  /** Without one, results are in the order of their calls. */
  call?: string;
  failed?: boolean;
  output?: unknown;
  /** Set if this answers a request for approval. */
  approved?: boolean;
}

/** What is kept of a request, to compare later ones with. */
export interface RequestSummary extends Omit<ModelRequest, 'turns' | 'system'> {
  system: string;
  /** The first and the latest thing that the user said. */
  opening: string;
  prompt: string;
  length: number;
  endsWithUser: boolean;
  /** Those after the model's latest turn. Earlier ones are history. */
  results: Result[];
}

const FEW_TOKENS = 32;
const LABEL = /\b(titles?|headline|tags|(follow-?up|suggested) questions)\b|标题|主题/i;
/** An order to title the chat. A user who only speaks of chats and titles gives none. */
const LABEL_FOR_CHAT =
  /\b(generate|create|write|give|suggest|summari[sz]e)\b[^.]{0,80}(\btitle\b[^.]{0,80}\b(the|this|following|above) (chat|conversation)\b(?! (app|bot|window|widget|page|room|feature))|\b(chat|conversation) title\b|\b(the|this|following|above) (chat|conversation)\b[^.]{0,40}\btitle\b)|(生成|总结|起|取|写).{0,20}(对话|会话|聊天).{0,20}标题|(对话|会话|聊天).{0,20}(生成|总结|起|取).{0,20}标题/i;

function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (Array.isArray(content)) return content.map(textOf).join('');
  const part = content as Loose<{ text: unknown; parts: unknown }> | undefined;
  return part ? textOf(part.text ?? part.parts) : '';
}

export function summaryOf({ turns, system, ...settings }: ModelRequest): RequestSummary {
  const said = turns.filter(({ role, results }) => role === 'user' && !results?.length);
  const latest = turns.slice(turns.findLastIndex(({ role }) => role === 'assistant') + 1);
  return {
    ...settings,
    system: textOf(system ?? turns.find(({ role }) => role === 'system' || role === 'developer')?.content),
    opening: textOf(said[0]?.content),
    prompt: textOf(said.at(-1)?.content),
    length: turns.length,
    endsWithUser: turns.length > 0 && turns.at(-1) === said.at(-1),
    results: latest.flatMap(({ results }) => results ?? []),
  };
}

/** What a request says of each call that the page was left with. A call's time may hold an approval of the page's own. */
export function answers(calls: string[], results: Result[]): Facts {
  const named = calls.map((call) => results.find((each) => each.call === call));
  const others = results.filter((each) => !named.includes(each));
  return calls.map((call, index) => {
    const result = named[index] ?? others.shift();
    if (!result) return say.result(call, { outcome: 'unknown', bound: 'always' });
    const { approved, failed, output } = result;
    if (approved !== undefined) return say.answer(call, approved ? 'granted' : 'denied');
    return say.result(call, { failed, output, bound: 'always' });
  });
}

/** A lone tool that must be called is a way to ask for JSON: nobody runs it. */
export const isFormat = ({ tools, isForced }: RequestSummary): boolean => tools?.length === 1 && isForced === true;

const isData = (request: RequestSummary): boolean => !request.isStreamed && (request.wantsJson || isFormat(request));

/** Whether a request is made for the page's own ends, such as a title, a summary or a warm-up. `beside` are runs that are open or just over. */
export function isPageRequest(request: RequestSummary, beside: RequestSummary[]): boolean {
  const { system, prompt, isStreamed, maxTokens = 0 } = request;
  if (request.isWarmUp) return true;
  if (request.tools?.length && !isFormat(request)) return false;
  // An instruction is at one end of a message; the middle is what it is about.
  const orders = [system.slice(0, 200), prompt.slice(0, 300), prompt.slice(-300)].join('.');
  if ((maxTokens > 0 && maxTokens <= FEW_TOKENS) || LABEL_FOR_CHAT.test(orders)) return true;

  return beside.some((run) => {
    if ((run.isStreamed && !isStreamed) || (isData(request) && !isData(run))) return true;
    if (prompt === run.prompt)
      return system !== run.system && Boolean(run.tools?.length || LABEL.test(system.slice(0, 200)));
    const quotesIt = run.prompt !== '' && request.opening !== run.opening && prompt.includes(run.prompt.slice(0, 100));
    return quotesIt || LABEL.test(system === run.system ? orders.slice(system.slice(0, 200).length) : orders);
  });
}
