import { exec } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { AgentTool, FunctionTool, LlmAgent, getUserChoiceTool } from '@google/adk';

/** Runs a command, and logs when the tool began and ended. */
async function execute({ command }) {
  const start = Date.now();
  const log = () => appendFileSync('executions.log', `${start} ${Date.now()} ${command}\n`);
  return promisify(exec)(command).finally(log);
}

const shell = (name, requireConfirmation) =>
  new FunctionTool({
    name,
    description: 'Runs a command.',
    parameters: { type: 'OBJECT', properties: { command: { type: 'STRING' } } },
    requireConfirmation,
    execute,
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
