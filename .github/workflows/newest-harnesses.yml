# Harnesses change monthly. A failure here means that a new release needs a change to its decoder or its driver.
name: Newest harnesses

on:
  schedule:
    - cron: '17 5 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: node:20-bookworm
      options: --shm-size=2g
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with:
          # Releases that nobody here has read are about to run.
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: apt-get update -qq && apt-get install -y -qq chromium fonts-inter fonts-noto-cjk
      - run: mkdir shots && npm run test:newest
        env:
          CI: true
          BROWSERS: chromium
          SHOTS: shots
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots
          path: shots
