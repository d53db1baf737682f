/** Follows a call's arguments as they are written, to tell when the JSON object is whole. It keeps none of the text. */
export class Arguments {
  #depth = 0;
  #isInString = false;
  #isEscaped = false;

  isWholeWith(delta = ''): boolean {
    for (const char of delta) {
      if (this.#isEscaped) this.#isEscaped = false;
      else if (char === '\\') this.#isEscaped = true;
      else if (char === '"') this.#isInString = !this.#isInString;
      else if (char === '{' && !this.#isInString) this.#depth++;
      else if (char === '}' && !this.#isInString && --this.#depth === 0) return true;
    }
    return false;
  }
}
