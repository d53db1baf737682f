/** The most bytes held for all of a page's bodies. One may take only half, so that it does not hold up the next. */
const MOST_FOR_PAGE = 64_000_000;
/** What holding a chunk costs, besides its bytes. */
export const CHUNK_COST = 200;
/** The most that one read of the page's is given, as in Chrome. */
const MOST_AT_ONCE = 2 << 20;

let pageCost = 0;

export const isPageFull = (): boolean => pageCost >= MOST_FOR_PAGE;

/** The chunks that have arrived for one copy of a body, and that the page has not read. */
export class Backlog {
  cost = 0;
  #chunks: Uint8Array[] = [];

  constructor(like?: Backlog) {
    if (like) for (const chunk of like.#chunks) this.push(chunk);
  }

  push(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
    this.#charge(chunk.length + CHUNK_COST);
  }

  /**
   * Many chunks at once: a page that reads once a minute must not get one token for it.
   * It is always a copy, since a byte stream detaches what it is given, and a clone or a decoder may have the original.
   */
  take(most = MOST_AT_ONCE): Uint8Array<ArrayBuffer> {
    const chunks = this.#chunks;
    const taken = new Uint8Array(Math.min(most, this.cost - chunks.length * CHUNK_COST));
    let count = 0;
    for (let at = 0, room; (room = taken.length - at) > 0;) {
      let chunk = chunks[count]!;
      if (chunk.length > room) [chunk, chunks[count]] = [chunk.subarray(0, room), chunk.subarray(room)];
      else count++;
      taken.set(chunk, at);
      at += chunk.length;
    }
    chunks.splice(0, count);
    this.#charge(-taken.length - count * CHUNK_COST);
    return taken;
  }

  clear(): void {
    this.#chunks = [];
    this.#charge(-this.cost);
  }

  #charge(cost: number): void {
    this.cost += cost;
    pageCost += cost;
  }
}
