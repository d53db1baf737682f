import { callBack } from './checks/call-back.ts';
import { checkHarness } from './checks/suite.ts';
import { dsh } from './drivers/dsh.ts';

checkHarness(dsh, {
  protocol: 'dsh',
  model: 'deepseek-v4-flash',
  tokens: ['input', 'output'],
  scenarios: 'all',
  more: { callBack },
});
