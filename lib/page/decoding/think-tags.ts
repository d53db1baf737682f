const TAGS = ['<think>', '<thinking>', '<thought>', '<reasoning>', '[THINK]'];

/** Follows a reply's text to tell reasoning from the answer. A tag counts only at the start, and may be split anywhere. */
export class ThinkTags {
  /** The answer has begun, so no more text needs reading. */
  #isAnswer = false;
  #closing: string | undefined;
  #held = '';
  #hasText = false;

  /** Text has begun that is reasoning, or may be. */
  get isReading(): boolean {
    return !this.#isAnswer && this.#hasText;
  }

  read(delta: string): 'reasoning' | 'output' | undefined {
    if (this.#isAnswer) return 'output';
    this.#held += delta;
    this.#hasText = true;
    this.#closing ??= TAGS.find((tag) => this.#held.trimStart().startsWith(tag))?.replace(/^./, '$&/');
    if (this.#closing) {
      const end = this.#held.indexOf(this.#closing);
      this.#held = this.#held.slice(end < 0 ? -this.#closing.length : end + this.#closing.length);
      if (end < 0) return 'reasoning';
      this.#closing = undefined;
    }
    this.#held = this.#held.trimStart();
    if (TAGS.some((tag) => tag.startsWith(this.#held))) return undefined;
    this.#isAnswer = true;
    return 'output';
  }
}
