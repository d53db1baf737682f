import type { Reporter, TestModule } from 'vitest/node';

/** Ends the output with one line that has both counts, even when one is zero. */
export default class Counts implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    const states = modules.flatMap((module) => [...module.children.allTests()].map((test) => test.result().state));
    const count = (state: string) => states.filter((each) => each === state).length;
    // A file that could not load, or whose set-up threw, has no failed test to count.
    const broken = modules.filter((module) => !module.ok() && module.children.allTests('failed').next().done).length;
    console.log(`${count('passed')} passed, ${count('failed') + broken} failed, ${count('skipped')} skipped`);
  }
}
