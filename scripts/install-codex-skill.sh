#!/bin/sh
# Installs only the Codex skill. Takes --copy or --symlink, --force, --dry-run and --codex-home.
set -eu
exec "$(dirname "$(readlink -f "$0")")/install-agent-integrations.sh" --codex "$@"
