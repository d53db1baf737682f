import { execSync } from 'node:child_process';

for (const browser of ['chrome', 'firefox']) {
  // wxt draws its spinner even into a log. Its warnings and errors go to stderr.
  execSync(`wxt build --browser ${browser}`, { stdio: ['ignore', 'ignore', 'inherit'] });
  console.log(`Built .output/${browser}-mv3`);
}
