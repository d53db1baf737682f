// Claude Code's requests to the user: as its own control requests, or in the event that a UI makes of `canUseTool`.
import type { Loose } from '../../../../model/json';
import { decisionOf } from '../../../decoding/decision';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import type { Block } from './messages';

type Field = 'type' | 'subtype' | 'request_id' | 'requestId' | 'id' | 'tool_use_id' | 'toolUseId' | 'toolUseID';
export type Request = Record<Field | 'tool_name' | 'toolName', string> & { request: Request };

const ASKS = /((permission|approval).?(request(ed)?|required|needed)|^can_use_tool)$/i;
const SETTLES = /((permission|approval).?(resolved|response|cancell?ed)|^control_cancel_request)$/i;
const QUESTIONS = /^(elicitation|request_user_dialog)$/;
/** A shorter id may be in any message by chance. */
const SHORTEST_ID = 8;

const idOf = ({ request_id, requestId, id }: Loose<Request>): string | undefined => request_id ?? requestId ?? id;

export const isRequest = (value: Loose<Request>, label = ''): boolean =>
  idOf(value) !== undefined &&
  ((value.type === 'control_request' && value.request?.tool_name !== undefined) ||
    [value.type, value.request?.subtype, label].some(
      (word = '') => ASKS.test(word) || SETTLES.test(word) || QUESTIONS.test(word),
    ));

/** A request names no session, so it is that of its call. */
export class Asks {
  readonly #calls = new Map<string, { session: string; tool?: string }>();
  readonly #open = new Map<string, { session: string; call?: string; fact: Facts }>();

  note({ type, id, name, tool_use_id }: Loose<Block>, session: string): void {
    if (type === 'tool_use' && id) this.#calls.set(id, { session, tool: name });
    if (type !== 'tool_result') return;
    this.#calls.delete(tool_use_id!);
    for (const [ask, { call }] of this.#open) if (call === tool_use_id) this.#open.delete(ask);
  }

  forget(session: string): void {
    for (const open of [this.#calls, this.#open])
      for (const [id, each] of open) if (each.session === session) open.delete(id);
  }

  /** Moves a session's asks to another, and returns them. */
  move(from: string, to: string): Facts {
    return [...this.#open.values()].map((ask) => ask.session === from && ((ask.session = to), ask.fact));
  }

  /** `latest` is the session for a request whose call is not known. */
  read(value: Loose<Request>, label: string | undefined, latest: string): [session: string, Facts] {
    const id = `${idOf(value)}`;
    if (SETTLES.test(value.type ?? '') || SETTLES.test(label ?? '')) return this.#answer(id, value, latest);
    const { subtype = '', tool_use_id, toolUseId, toolUseID, tool_name, toolName } = value.request ?? value;
    const tool = tool_name ?? toolName;
    const isFree = (call: string): boolean => !this.#open.values().some((ask) => ask.call === call);
    const call =
      tool_use_id ??
      toolUseId ??
      toolUseID ??
      this.#calls.keys().find((each) => this.#calls.get(each)!.tool === tool && isFree(each));
    const { session = latest } = this.#calls.get(call ?? '') ?? {};
    const fact = say.ask(id, { call, tool, question: QUESTIONS.test(subtype) || undefined });
    this.#open.set(id, { session, call, fact });
    return [session, fact];
  }

  /** Whatever the page sends with an ask's id in it is the answer. */
  answerIn(frame: Frame, path: string): [session: string, Facts] | undefined {
    const isNamed = (id: string): boolean => id.length >= SHORTEST_ID && (path.includes(id) || frame.text.includes(id));
    const id = this.#open.keys().find(isNamed);
    return id === undefined ? id : this.#answer(id, frame.json() ?? frame.text, '');
  }

  #answer(id: string, answer: unknown, latest: string): [session: string, Facts] {
    const { session = latest } = this.#open.get(id) ?? {};
    const behavior = /"behavior\\*": ?\\*"(allow|deny)/.exec(JSON.stringify(answer))?.[1];
    this.#open.delete(id);
    return [session, say.answer(id, behavior ? (behavior === 'allow' ? 'granted' : 'denied') : decisionOf(answer))];
  }
}
