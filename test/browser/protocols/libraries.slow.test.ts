import { inEachBrowser } from '../../support/each-browser.ts';
import { inTab } from '../../support/libraries/hosts.ts';
import { makersTests } from '../../support/libraries/makers.ts';

inEachBrowser((running) => makersTests(() => inTab(running)));
