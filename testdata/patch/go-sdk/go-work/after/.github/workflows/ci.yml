jobs:
  test:
    steps:
      - uses: actions/setup-go@v5
        with:
          go-version: "1.25"
