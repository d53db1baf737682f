/** Something that really happened, as told by whoever did it: the user, the model or the tool. */
export interface Truth {
  /** Epoch milliseconds. */
  at: number;
  play: string;
  what:
    | ('prompt' | 'approve' | 'deny' | 'answer' | 'stop')
    | ('request' | 'refusal' | 'reasoning' | 'text' | 'call' | 'step-end' | 'last-step-end')
    | ('tool-start' | 'tool-end');
  callId?: string;
  /** On a `call`: the harness's name for the tool, and whether it waits for the user. */
  tool?: string;
  asks?: boolean;
}
