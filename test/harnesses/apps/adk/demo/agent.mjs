import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { AgentTool, FunctionTool, LlmAgent, getUserChoiceTool } from '@google/adk';

const shell = (name, requireConfirmation) =>
  new FunctionTool({
    name,
    description: 'Runs a command.',
    parameters: { type: 'OBJECT', properties: { command: { type: 'STRING' } } },
    requireConfirmation,
    execute: ({ command }) => promisify(exec)(command),
  });

const agent = (name, ...tools) =>
  new LlmAgent({
    name,
    description: 'Plays a script.',
    instruction: 'Play the script.',
    model: 'gemini-scripted',
    tools: [shell('bash', false), ...tools],
  });

export const rootAgent = agent(
  'demo',
  shell('deploy', true),
  getUserChoiceTool,
  new AgentTool({ agent: agent('helper') }),
);
