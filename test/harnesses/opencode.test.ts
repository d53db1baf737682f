import { callBack } from './checks/call-back.ts';
import { checkHarness } from './checks/suite.ts';
import { opencode } from './drivers/opencode.ts';

checkHarness(opencode, {
  protocol: 'opencode',
  model: 'scripted',
  tokens: ['input', 'output'],
  scenarios: 'all',
  more: { callBack },
});
