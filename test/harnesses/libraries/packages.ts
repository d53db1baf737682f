import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { install } from '../rig/install.ts';

export const installA2a = () => install('a2a', '1.3.0', { npm: ['@a2a-js/sdk@1.3.0', 'express@5.1.0'] });

export const installCopilotKit = () =>
  install('copilotkit', '1.85.0', { npm: ['@copilotkit/runtime@1.85.0', '@copilotkit/core@1.85.0'] });

export const installLangGraph = () =>
  install('langgraph', '1.7.0', {
    npm: [
      '@langchain/langgraph-api@1.7.0',
      '@langchain/langgraph@1.7.5',
      '@langchain/langgraph-checkpoint@1.2.3',
      '@langchain/langgraph-sdk@1.17.0',
      '@langchain/core@1.5.1',
      'typescript@5.9.3',
      'zod@4.6.7',
    ],
  });

/** It needs zod 3 and React, so it cannot share the project's own packages. */
export const installAiSdk4 = () =>
  install('ai-sdk', '4.3.19', { npm: ['ai@4.3.19', 'zod@3.25.76', 'react@19.1.0', 'react-dom@19.1.0'] });

/** Imports packages from an installed folder, as a module in that folder would. */
export async function importerIn(folder: string): Promise<(name: string) => Promise<any>> {
  const file = path.join(folder, 'node_modules/.import.mjs');
  await writeFile(file, 'export default (name) => import(name);\n');
  return (await import(file)).default;
}
