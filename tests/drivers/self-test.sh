#!/usr/bin/env bash
# The command-line tool's self-test as a suite for on-device.sh.
exec "$FUSILE_CLI" check
