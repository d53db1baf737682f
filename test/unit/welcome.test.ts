import { expect, test } from 'vitest';
import { agentNames } from '../../components/welcome/agents.ts';

test('the list of agents keeps the unchecked ones, and the formats, apart from those that were run', () => {
  expect(agentNames('unchecked')).toEqual(expect.arrayContaining(['ChatGPT', 'claude.ai', 'DeepSeek Chat']));
  expect(agentNames('formats')).toContain('AI SDK');
  expect(agentNames('harnesses')).toContain('opencode');
  expect(agentNames('harnesses').join()).not.toMatch(/claude\.ai|AI SDK|Common words|Step stream/);
});
