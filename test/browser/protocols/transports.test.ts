// One maker's library for each way in which a model's reply comes. test/unit/libraries.test.ts has them all.
import { describe } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { inTab } from '../../support/libraries/hosts.ts';
import { wholeReplyTest } from '../../support/libraries/makers.ts';
import { ollama } from '../../support/libraries/ollama.ts';
import { openAiChat } from '../../support/libraries/openai-chat.ts';
import { commonTests, setScene } from '../../support/libraries/suite.ts';

inEachBrowser((running) => {
  describe('an event stream', () => {
    commonTests(setScene(inTab(running), openAiChat), undefined);
  });
  describe('JSON lines', () => {
    commonTests(setScene(inTab(running), ollama), undefined);
  });
  describe('one JSON body', () => {
    wholeReplyTest(setScene(inTab(running), openAiChat));
  });
});
