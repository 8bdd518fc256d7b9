- id: lexaudit-scan
  name: lexaudit scan
  description: Scan each model that a commit adds to, changes or deletes from.
  entry: lexaudit scan --folders
  language: python
  types: []
  always_run: true
  require_serial: true
