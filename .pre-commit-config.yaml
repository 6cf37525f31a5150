# These use the tools of `make install`, so their versions are those in constraints.txt.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: layers
        name: import-linter
        entry: .venv/bin/lint-imports
        language: system
        files: ^demoner/
        pass_filenames: false
