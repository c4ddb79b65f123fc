#!/bin/sh
# aget setup-skills with this checkout's templates. It takes the same flags, and --symlink too.
# AGET_BIN names an installed aget to use in place of the checkout's own environment.
set -eu
root=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
exec "${AGET_BIN:-$root/scripts/aget}" setup-skills --checkout "$root" "$@"
