# The examples of `help` and of docs/nushell.md, and the benchmark.
use support.nu *

def plugin-commands [] { scope commands | where type == plugin }

# Runs every example in a new shell, and compares it with the result that `help` shows.
def run-examples [shell, examples] {
  let results = in-new-shell --shell $shell (
    '[' + ($examples | each { $"{result: \(do { ($in.example) }\)}" } | str join "\n") + ']'
  )
  ($results | length) | is ($examples | length)
  for both in ($examples | zip $results | where $it.0.result? != null) {
    try { $both.1.result | is-near $both.0.result } catch {|error| fail $'($both.0.example): ($error.msg)' }
  }
}

def manual [] { open --raw ($root | path join docs nushell.md) | decode }

def listings [] { manual | parse --regex '(?s)```nu\n(?<source>.*?)```' | get source }

export def main [] { {
  'every command has a description, search terms and examples, and is in the manual': {
    check ((plugin-commands | length) > 60) 'commands are missing'
    let text = manual
    for command in (plugin-commands) {
      for part in [description search_terms examples] {
        check ($command | get $part | is-not-empty) $'($command.name) has no ($part)'
      }
      let word = $command.name | split words | last
      check ($text =~ $'\b($word)\b') $'the manual lacks ($command.name)'
    }
    check ('vulkan matrix from-nu' in (vulkan matrix)) '`vulkan matrix` does not list its commands'
  }
  'the examples of help': { run-examples $nu.current-exe (plugin-commands | get examples | flatten) }
  'the same binary runs them in the older Nushell': {
    in-new-shell --shell $env.OLDER_NUSHELL '(version).minor' | is 114
    run-examples $env.OLDER_NUSHELL (plugin-commands | get examples | flatten)
  }
  'plugin add registers it': {
    let add = $'plugin add ((plugin-entry).filename | to nuon)'
    ^$nu.current-exe --plugin-config registry.msgpackz -c $add
    ^$nu.current-exe --plugin-config registry.msgpackz -c 'plugin use vulkan_matrix
      vulkan matrix ones 3 | vulkan matrix sum' | str trim | is '3.0'
  }
  'the listings of the manual give what they show': {
    let listings = listings | where $it !~ 'plugin add'
    let shown = $listings | str join | parse --regex '# => (?<value>.*)' | get value | each { from nuon }
    check (($shown | length) >= 5) 'the manual shows too few results'
    cp --recursive ($root | path join examples) .
    let recording = $listings | str join
      | str replace --all --regex '\s*# => .*' ' | let result; $$results ++= [$$result]'
    let found = in-new-shell $"mut results = []\n($recording)\n$results"
    for both in ($found | zip $shown) { $both.0 | is-near $both.1 1e-4 }
    ($found | length) | is ($shown | length)
  }
  'the manual lists the jobs as they are': {
    let jobs = open --raw ($root | path join examples jobs.nu) | split row "\n\n" | skip 1
    ($jobs | length) | is 3
    for job in $jobs { check ($job in (listings | str join)) $"the manual lacks\n($job)" }
  }
  'principal components are eigenvectors of the correlations': {
    use ../../examples/jobs.nu principal-components
    # The first two columns have correlation 0.6, and the third none with either.
    let data = [[5 7 1] [5 -1 -1] [-5 1 -1] [-5 -7 1]] | upload
    let found = $data | principal-components 2 [a b c]
    $found | is-near [{variance: 1.6, axis: {a: (0.5 ** 0.5), b: (0.5 ** 0.5), c: 0}} {variance: 1, axis: {a: 0, b: 0, c: 1}}]
    let unrelated = [[1 1] [1 -1] [-1 1] [-1 -1]] | upload | principal-components 2 [a b]
    $unrelated.variance | is-near [1 1]
    let failure = try { [[1 2] [3 2]] | upload | principal-components 1 [a b] } catch { get msg }
    $failure | is 'column "b" is constant, or not finite'
  }
  'the benchmark runs, and both sides agree': {
    let script = $root | path join bench nushell.nu
    let plugins = [(plugin-entry).filename] | to nuon
    let rows = ^$nu.current-exe -n --plugins $plugins $script --shrink 100 --seconds 0 --nuon (vulkan matrix ones 1).device
      | from nuon
    check (($rows | length) >= 8 and ($rows | all { $in.plugin > 0ns })) ($rows | to nuon)
  }
  'the benchmark of transfers runs, and its echo gives back its input': {
    let own = (plugin-entry).filename
    let plugins = [$own ($own | path dirname | path join nu_plugin_echo)] | to nuon
    ^$nu.current-exe -n --plugins $plugins -c '[[1 2.5] [a b]] | plugin-echo | to nuon' | is '[[1, 2.5], [a, b]]'
    let script = $root | path join bench nushell_transfers.nu
    ^$nu.current-exe -n --plugins $plugins $script --numbers 200 --rows 50 --nuon | from nuon | get peer
      | is ['an echo' 'an echo' open]
  }
} }
