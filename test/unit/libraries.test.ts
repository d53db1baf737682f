// The makers' own clients, run in Node. What they send and receive is recorded as a trace, and replayed.
import { inNode } from '../support/libraries/hosts.ts';
import { makersTests } from '../support/libraries/makers.ts';

makersTests(inNode);
