- id: mcp-migrate
  name: mcp-migrate
  description: Fails while the source needs an edit, or breaking manual work, for MCP 2026-07-28.
  entry: mcp-migrate patch --check
  language: rust
  # A package moves whole, so the check reads the tree and not the staged files alone.
  pass_filenames: false
  files: '\.([cm]?[jt]sx?|py|go|toml|txt|cfg)$|(^|/)(package\.json|go\.mod|Pipfile)$'
