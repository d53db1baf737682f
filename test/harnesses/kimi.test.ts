import { offScreen, visit } from './checks/off-screen.ts';
import { checkHarness } from './checks/suite.ts';
import { kimi } from './drivers/kimi.ts';

checkHarness(kimi, {
  protocol: 'kimi',
  model: 'scripted',
  tokens: ['input', 'output'],
  scenarios: 'all',
  more: { offScreen, visit },
});
