import { callBack } from './checks/call-back.ts';
import { offScreen, visit } from './checks/off-screen.ts';
import { checkHarness } from './checks/suite.ts';
import { opencode2 } from './drivers/opencode2.ts';

checkHarness(opencode2, {
  protocol: 'opencode-2',
  model: 'scripted',
  tokens: ['input', 'output'],
  scenarios: 'all',
  more: { callBack, offScreen, visit },
});
