/** Random choices that are the same for the same seed. */
export class Dice {
  #state = 0;

  constructor(seed: string) {
    for (const character of seed) this.#state = Math.imul(this.#state ^ character.charCodeAt(0), 0x01000193);
  }

  chance(odds: number): boolean {
    return this.#next() < odds;
  }
  int(least: number, most: number): number {
    return least + Math.floor(this.#next() * (most - least + 1));
  }
  pick<const T>(choices: readonly T[]): T {
    return choices[this.int(0, choices.length - 1)]!;
  }

  #next(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
}
