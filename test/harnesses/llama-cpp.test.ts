import { leaveAsking, stopWhileAsked } from './checks/asking.ts';
import { checkHarness } from './checks/suite.ts';
import { llamaCpp } from './drivers/llama-cpp.ts';

checkHarness(llamaCpp, {
  protocol: 'llama-cpp',
  model: 'scripted',
  tokens: ['input', 'output'],
  scenarios: [
    'plain',
    'pixels',
    'tool',
    'parallel',
    'failure',
    'approval',
    'denial',
    'error',
    'stop',
    'interruption',
    'sessions',
  ],
  more: { stopWhileAsked, leaveAsking },
});
