- id: mcp-migrate
  name: mcp-migrate
  description: Fails while the source needs an edit, or breaking manual work, for MCP 2026-07-28.
  # With `language: rust`, pre-commit would build without the lock file.
  entry: .github/hooks/pre-commit.sh
  language: script
  # A package moves whole, so the check reads the tree and not the staged files alone.
  pass_filenames: false
  files: '\.([cm]?[jt]sx?|py|go|toml|txt|cfg)$|(^|/)(package\.json|go\.mod|Pipfile)$'
