name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      RUBBERKEY_CACHE: ${{ github.workspace }}/.rubberkey-cache
      # A repository variable: the git URL of Rubberkey, with @ and a tag or commit after it.
      RUBBERKEY_GIT: ${{ vars.RUBBERKEY_GIT }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install Rubberkey
        run: pip install "rubberkey @ git+${RUBBERKEY_GIT:?set this repository variable}"

      # Compiled code depends on the runner's CPU, and Rubberkey keeps a file for each. So start from
      # the newest cache, and save a new one whenever its files have changed, even if tests fail.
      - name: Restore the compile cache
        id: restore
        uses: actions/cache/restore@v6
        with:
          path: ${{ env.RUBBERKEY_CACHE }}
          key: rubberkey-${{ runner.os }}-newest
          restore-keys: rubberkey-${{ runner.os }}-
      - run: pytest --basic-coverage=basic.lcov
      - name: Save the compile cache
        if: ${{ !cancelled() && !endsWith(steps.restore.outputs.cache-matched-key, hashFiles('.rubberkey-cache/*')) }}
        uses: actions/cache/save@v6
        with:
          path: ${{ env.RUBBERKEY_CACHE }}
          key: rubberkey-${{ runner.os }}-${{ hashFiles('.rubberkey-cache/*') }}

      - name: Keep the pictures and snapshots of failed tests
        if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: rubberkey-failures
          path: rubberkey-failures
          if-no-files-found: ignore
