/** One request to the scripted model. Its parts play in this order; times are in milliseconds. */
export interface Step {
  /** How many attempts are refused as overloaded first. */
  refusals?: number;
  silence?: number;
  reasoning?: [text: string, ms: number];
  text?: [text: string, ms: number];
  calls?: [tool: string, input: object][];
  /** The model breaks off with this error. */
  error?: string;
}

export type Scenes = Record<string, Step[]>;

const answer = (text: string): Step => ({ silence: 700, text: [text, 1400] });

/** What the demo's buttons play, by the prompt that each sends. */
export const SCENES: Scenes = {
  'A long think': [
    {
      silence: 4000,
      reasoning: [
        'Nothing here measures progress. The button only shows how long you have waited: blue at first, then red and ' +
          'orange, and gold at twenty seconds. After that it stays gold while the clock goes on, until the answer begins.',
        19_000,
      ],
      text: ['That was 23 seconds of waiting. Open the Waitlight popup to see the timeline.', 1600],
    },
  ],
  'Parallel tools': [
    {
      silence: 900,
      reasoning: ['Three lookups, and none depends on another.', 1200],
      text: ['Let me look at the project.', 600],
      calls: [
        ['search_code', { text: 'reduce(', ms: 3200 }],
        ['list_files', { folder: 'lib', ms: 900 }],
        ['read_file', { file: 'package.json', ms: 1800 }],
      ],
    },
    answer('All three ran at once. Each has its own lane in the popup.'),
  ],
  'A failure': [
    { silence: 900, calls: [['read_file', { file: 'missing.txt', ms: 1400 }]] },
    answer('That file does not exist. The failed card stays until a tool succeeds or you dismiss it.'),
  ],
  'An approval': [
    { silence: 900, calls: [['run_command', { ms: 2300 }]] },
    answer('The time that you took to decide is stored apart from the time that the tool ran.'),
  ],
};
