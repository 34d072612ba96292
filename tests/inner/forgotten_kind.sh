#!/usr/bin/env bash
# forgotten_kind.sh COMPILER ROOT: adds a kind of step to a copy of plan/step.hpp, and fails unless
# each back end then stops compiling.
set -euo pipefail
compiler=$1 root=$2
changed=$(mktemp -d)
trap 'rm -r "$changed"' EXIT
mkdir "$changed/plan"
sed 's/^using step_kind = std::variant</struct forgotten {};\n&forgotten, /' "$root/src/plan/step.hpp" \
  >"$changed/plan/step.hpp"

for engine in gpu cpu; do
  if errors=$("$compiler" -std=c++20 -fsyntax-only -I"$changed" -I"$root/src" -I"$root/include" \
    "$root/src/$engine/engine.cpp" 2>&1); then
    echo "$engine/engine.cpp compiles with a kind of step that it does not know." >&2
    exit 1
  fi
  grep -q 'plan::forgotten' <<<"$errors"
done
