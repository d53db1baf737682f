import { cutOff } from './checks/limits.ts';
import { stopWhileAsked } from './checks/asking.ts';
import { checkHarness } from './checks/suite.ts';
import { n8n } from './drivers/n8n.ts';

checkHarness(n8n, {
  protocol: 'n8n',
  model: 'deepseek/scripted',
  scenarios: [
    'plain',
    'tool',
    'parallel',
    'failure',
    'approval',
    'denial',
    'error',
    'stop',
    'interruption',
    'reloadAsking',
    'death',
  ],
  more: { stopWhileAsked, cutOff },
});
