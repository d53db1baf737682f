/** Digits and marks are left out: clocks tick, dots come and go, and Markdown is redrawn as it arrives. */
export function lettersOf(text: string): string {
  return text.replace(/\P{L}+/gu, '');
}

export interface Growth {
  change: 'none' | 'new' | 'grown';
  /** The times in a row that it has gained words within a line, as a model writes and a log does not. */
  streak: number;
  letters: string;
}

const REMEMBERED = 96;
/** Fewer letters than this may be a clock's units. */
const LEAST_GAIN = 3;

/**
 * Tells whether a passage continues a recent one. Many chats rebuild an answer's elements for every token, so it may
 * continue one whose element is gone.
 */
export function createGrowthMeter(): (passage: Element) => Growth {
  let recent: { passage: Element; letters: string; lines: number; streak: number }[] = [];
  return (passage) => {
    const text = passage.textContent;
    const letters = lettersOf(text);
    const [before] = recent
      .filter((each) => (each.passage === passage || !each.passage.isConnected) && letters.startsWith(each.letters))
      .sort((a, b) => b.letters.length - a.letters.length);
    if (letters.length < (before?.letters.length ?? 0) + LEAST_GAIN) return { change: 'none', streak: 0, letters };
    const lines = text.split('\n').length + passage.getElementsByTagName('br').length;
    const streak = before && lines <= before.lines ? before.streak + 1 : 0;
    const others = recent.filter((each) => each !== before && each.passage !== passage);
    recent = [...others.slice(1 - REMEMBERED), { passage, letters, lines, streak }];
    return { change: before ? 'grown' : 'new', streak, letters };
  };
}
