import { exec } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { askUserTool, createTool } from '@mastra/core/tools';
import { LibSQLStore } from '@mastra/libsql';
import { Memory } from '@mastra/memory';
import { z } from 'zod';

const { PROJECT, MODEL_URL } = process.env;

/** Runs a command, and logs when the tool began and ended. */
async function execute({ command }) {
  const start = Date.now();
  const log = () => appendFileSync(`${PROJECT}/executions.log`, `${start} ${Date.now()} ${command}\n`);
  return promisify(exec)(command, { cwd: PROJECT }).finally(log);
}

const shell = (id, requireApproval) =>
  createTool({
    id,
    description: 'Runs a command.',
    inputSchema: z.object({ command: z.string() }),
    requireApproval,
    execute,
  });

const agent = (id, more) =>
  new Agent({
    id,
    name: id,
    description: 'Plays a script.',
    instructions: 'Play the script.',
    model: { id: 'demo/scripted', url: MODEL_URL, apiKey: 'none' },
    tools: { bash: shell('bash', false) },
    ...more,
  });

export const mastra = new Mastra({
  agents: {
    demo: agent('demo', {
      tools: { bash: shell('bash', false), deploy: shell('deploy', true), ask_user: askUserTool },
      agents: { helper: agent('helper') },
      memory: new Memory(),
      // The helper hears its own prompt alone.
      defaultOptions: { delegation: { messageFilter: () => [] } },
    }),
  },
  storage: new LibSQLStore({ id: 'demo', url: `file:${PROJECT}/demo.db` }),
  server: { host: '127.0.0.1', port: Number(process.env.PORT) },
});
