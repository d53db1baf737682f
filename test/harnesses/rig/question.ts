import type { ToolCall } from './driver.ts';

/** Claude Code's tool for questions, which others have copied under their own names. */
export const questionTool =
  (name: string) =>
  (question: string, labels: string[]): ToolCall => {
    const options = labels.map((label) => ({ label, description: label }));
    return { name, input: { questions: [{ question, header: 'Way', multiSelect: false, options }] } };
  };
