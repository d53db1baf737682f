// Makes the packages out of wxt's zip. They differ from the build only in their manifests.
import { readFileSync, writeFileSync } from 'node:fs';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';

/**
 * A public key. Chrome derives the extension's id from it in place of the folder's path, so history follows an update
 * into any folder. Never change it. Nothing is signed with it, and its private half was not kept.
 */
const KEY =
  'MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAqF3MHb9HhITn2+IoL0+FidSWczJptY0xDaxXw+dvWAvGxUW+jl83rtjM+g4wvo8pEudu5+54Epja1vas1IWNchGZX9nhfdRD8/ckkk97KBSUsRS5DcTy72UemIB98ZhMxVk3+9K950yNJyRGPQ5FAN1+pO5k6XDXQsIRqHUKHib/aGYJBMRaNisRja6fEIlLoXKT07W3JqRTIBBvMHh+6IlQBWfbAZyjpa9P/3TLw/roAonerEnco0t2ZyJ0iwSFEkV2eZoYwmpQ4UHPDMjHEAy/oJ6V2l2bOl2dzgPGf0Ea0idHBVj+X82YVwUl/gsYYzREXhq20D0DjZBvJ5mZ9wIDAQAB';

export function repack(file: string, browser: string): void {
  const files = unzipSync(readFileSync(file));
  const manifest = JSON.parse(strFromU8(files['manifest.json']!));
  function write(to: string, changes: object): void {
    const changed = { ...files, 'manifest.json': strToU8(JSON.stringify({ ...manifest, ...changes })) };
    // A zip holds local times, so this is the same in every time zone.
    writeFileSync(to, zipSync(changed, { level: 9, mtime: new Date(2000, 0) }));
  }
  // Chrome's store refuses a key.
  if (browser === 'chrome') write(file.replace(/\.zip$/, '-unpacked.zip'), { key: KEY });
  // A store's package must run in no page before the user consents. The background then registers the scripts.
  write(file, { content_scripts: undefined });
}
