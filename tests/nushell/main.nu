# Each suite gives a record from the names of its tests to their closures.
use closures.nu
use commands.nu
use conversion.nu
use manual.nu
use native.nu
use protocol.nu
use refusals.nu
use session.nu
use tables.nu

# Runs the tests whose names match a pattern, each in an empty folder.
def main [pattern = ''] {
  let suites = {
    closures: (closures), commands: (commands), conversion: (conversion), manual: (manual),
    native: (native), protocol: (protocol), refusals: (refusals), session: (session),
    tables: (tables)
  }
  let tests = $suites
    | items {|suite, tests| $tests | items {|name, body| {name: $'($suite): ($name)', body: $body} } }
    | flatten
    | where name =~ $pattern
  let failures = $tests | where {|test|
    let folder = mktemp --directory
    let problem = try { do { cd $folder; do $test.body | ignore } } catch {|error| $error.rendered }
    rm --recursive $folder
    if $problem != null { print $"FAILED ($test.name)\n($problem)" }
    $problem != null
  }
  let passed = ($tests | length) - ($failures | length)
  print $'($passed) of ($tests | length) tests passed on ((vulkan matrix ones 1).device).'
  if ($tests | is-empty) or ($failures | is-not-empty) { exit 1 }
}
