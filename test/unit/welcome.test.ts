import { expect, test } from 'vitest';
import { agentNames, GROUPS } from '../../components/welcome/agents.ts';
import { DESCRIPTORS } from '../../lib/page/protocols/descriptors.ts';

test('the list of agents groups only protocols that exist, and takes in the rest', () => {
  const grouped = Object.values(GROUPS).flat();
  expect(grouped.filter((id) => !DESCRIPTORS[id])).toEqual([]);
  expect(agentNames('harnesses')).toContain('opencode');
  expect(agentNames('harnesses')).not.toContain('claude.ai');
});
