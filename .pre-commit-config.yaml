# The hooks use the tools in .venv, so they have the versions of requirements.lock. Run scripts/setup first.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --force-exclude --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^pytest_traceeval/.*\.py$
        pass_filenames: false
      - id: lint-imports
        name: import-linter
        entry: .venv/bin/lint-imports
        language: system
        files: ^pytest_traceeval/.*\.py$
        pass_filenames: false
      - id: lock
        name: requirements.lock follows pyproject.toml
        entry: scripts/lock
        language: system
        files: ^pyproject\.toml$
        pass_filenames: false
