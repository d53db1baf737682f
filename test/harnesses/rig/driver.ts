import type { Page } from 'puppeteer-core';
import type { Packages } from './install.ts';

/** Where one start of a harness lives. The folders are temporary, except `installed`. */
export interface Place {
  installed: string;
  home: string;
  /** The working directory. It holds `./work`, the tool that scripts call. */
  project: string;
  port: number;
  origin: string;
  modelUrl: string;
}

export interface ToolCall {
  name: string;
  input: object;
}

/** All that the rig knows about one harness: how to install it, start it and use it as a person would. */
export interface Driver {
  name: string;
  version: string;
  packages: Packages;
  /** Where its folders are made, if not in the system's place for them. */
  temporaryFolder?: string;

  /** Writes the harness's settings (loopback only; no telemetry or update checks) and says how to start it. */
  configure(place: Place): Promise<{ command: string[]; env?: Record<string, string> }>;
  /** A path that answers with success once the server is up. */
  readyPath: string;

  /** How the model calls this harness's tools. */
  tools: {
    work(command: string, needsApproval: boolean): ToolCall;
    question?(question: string, options: string[]): ToolCall;
    subagent?(prompt: string): ToolCall;
  };

  /** Selectors, in Puppeteer's syntax. Each action waits for its element and clicks it. */
  buttons: { model?: string; stop?: string; approve?: string; deny?: string };
  /** Loads the page, on a new session that is ready for a prompt. */
  open(page: Page, place: Place): Promise<void>;
  prompt(page: Page, text: string): Promise<void>;
  /** Only where one click on a button is not enough. */
  approve?(page: Page): Promise<void>;
  deny?(page: Page): Promise<void>;
  /** Picks the first option of the open question. */
  answer?(page: Page): Promise<void>;
  /** Moves to a new session without loading the page again. */
  newSession?(page: Page): Promise<void>;

  /** When the harness itself says that each of these calls ran. Without it, the tool's own clock is used. */
  executions?(place: Place, callIds: string[]): Promise<{ start: number; end: number }[]>;
}
