# A tag such as v0.3.0 publishes that version's packages.
name: Release

on:
  push:
    tags: ['v[0-9]*']

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci && npm run zip
      - name: Gather the packages, and this version's part of the changelog
        run: |
          mkdir release && cp .output/*.zip release
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { on = $2 == version; next } on' CHANGELOG.md > release/notes.md
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release

  sign:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      HAS_SECRETS: ${{ secrets.AMO_JWT_ISSUER != '' && secrets.AMO_JWT_SECRET != '' }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - if: env.HAS_SECRETS == 'true'
        run: npm install --prefix tools --ignore-scripts web-ext@10.9.0
      - if: env.HAS_SECRETS == 'true'
        env:
          WEB_EXT_API_KEY: ${{ secrets.AMO_JWT_ISSUER }}
          WEB_EXT_API_SECRET: ${{ secrets.AMO_JWT_SECRET }}
        run: |
          name="waitlight-${GITHUB_REF_NAME#v}"
          unzip -q "$name-firefox.zip" -d firefox
          tools/node_modules/.bin/web-ext sign --channel unlisted --source-dir firefox --artifacts-dir signed \
            --upload-source-code "$name-sources.zip"
          mv signed/*.xpi "$name-firefox.xpi"
      - if: env.HAS_SECRETS == 'true'
        uses: actions/upload-artifact@v4
        with:
          name: signed
          path: '*.xpi'

  # Only this job may write to the repository, and it runs nothing from npm.
  publish:
    needs: [build, sign]
    # The packages go out even if Mozilla is slow to sign, or refuses.
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md
          gh release upload "$GITHUB_REF_NAME" --clobber waitlight-*
