# Interrupts, closed pipes and bad messages, in processes of their own.
use support.nu *

const hello = {Hello: {protocol: nu-plugin, version: '0.115.1', features: []}}
const somewhere = {start: 0, end: 1}

def is-running [pid] { (try { open $'/proc/($pid)/stat' } catch { ') Z' }) !~ '\) Z' }

def run-call [id, name, input] {
  {Call: [$id {Run: {name: $name, call: {head: $somewhere, positional: [], named: []}, input: $input}}]}
}

def encode [] { each { to msgpack } | bytes collect }

# Starts a Nushell that writes its pid and its plugin's, then runs `source`. Gives both pids.
def start-shell [source] {
  let script = 'let kept = vulkan matrix ones 2; [$nu.pid (plugin list).0.pid] | save pids.tmp.nuon; '
  let plugins = [(plugin-entry).filename] | to nuon
  job spawn {
    ^$nu.current-exe -n --plugins $plugins -c ($script + 'mv pids.tmp.nuon pids.nuon; ' + $source)
    | complete | save outcome.nuon
  }
  eventually 'the shell did not start' { 'pids.nuon' | path exists }
  open pids.nuon
}

# Sends the signal to the shell once it is in `source`, and waits for both processes to end.
def ends-after [signal, source] {
  let pids = start-shell $source
  sleep 500ms
  check ($pids | all { is-running $in }) 'a process ended by itself'
  kill --signal $signal $pids.0
  try {
    eventually 'a process went on' { $pids | all { not (is-running $in) } }
  } catch {|error|
    for pid in $pids { kill --force --quiet $pid }
    fail $error.msg
  }
  eventually 'the job did not end' { job list | is-empty }
  rm pids.nuon
  if ('outcome.nuon' | path exists) { rm outcome.nuon }
}

export def main [] { {
  'Ctrl-C ends an endless stream': { ends-after 2 '1.. | each { sleep 1ms; 1 } | vulkan matrix from-nu' }
  'Ctrl-C does not wait for a long kernel': {
    ends-after 2 'vulkan matrix random normal 1000000 1000000 --device cpu | vulkan matrix sum'
  }
  'the plugin ends with a shell that is killed': {
    ends-after 9 'loop { $kept + 1 | vulkan matrix reshape 1 2 }'
  }
  'an interrupt answers the open call, and the plugin goes on': {
    let stream = {ListStream: {id: 0, span: $somewhere, metadata: null}}
    let messages = [
      $hello (run-call 0 'vulkan matrix from-nu' $stream) {Signal: Interrupt} {Signal: Reset}
      (run-call 1 'vulkan matrix from-nu' {Value: [{Int: {val: 1, span: $somewhere}} null]})
    ]
    $messages | encode | save input
    touch output
    let plugin = (plugin-entry).filename
    job spawn { ^sh -c '(cat input; until [ -e done ]; do sleep 0.05; done) | "$0" --stdio >output' $plugin }
    let answers = {
      try { open --raw output | into binary | skip 8 | from msgpack --objects | get -o CallResponse | compact }
      | default [] | sort-by { get 0 }
    }
    try { eventually 'a call was not answered' { (do $answers | length) == 2 } } finally { touch done }
    eventually 'the plugin went on' { job list | is-empty }
    let found = do $answers
    [$found.0.1.Error.msg $found.1.1.PipelineData.Value.0.Custom.val.name] | is [interrupted 'vulkan matrix']
  }
  'a Nushell that is too old hears the oldest version that would do': {
    for case in [['0.99.1' '0.114.0'] ['0.113.1' '0.114.0'] ['0.114.1' '0.114.1'] ['1.0.0' '1.0.0']] {
      $hello | update Hello.version $case.0 | to msgpack | ^(plugin-entry).filename --stdio
      | into binary | skip 8 | from msgpack | get Hello.version | is $case.1
    }
  }
  'a closed pipe ends the plugin quietly': {
    [$hello] ++ (1..20 | each { {Call: [$in Signature]} }) | encode | save input
    let script = 'set -o pipefail; "$0" --stdio <input | head -c 8'
    ^bash -c $script (plugin-entry).filename | complete | is {stdout: "\u{7}msgpack", stderr: '', exit_code: 0}
  }
  'a malformed message ends the plugin with its cause': {
    let deep = 1..20000 | each { 0x[91] } | bytes collect
    for case in [[0x[c1] 'not MessagePack'] [$deep 'nested too deeply'] [({Call: 5} | to msgpack) 'wrong type']] {
      let outcome = $case.0 | ^(plugin-entry).filename --stdio | complete
      check ($outcome.exit_code == 1 and $case.1 in $outcome.stderr) ($outcome | to nuon)
    }
  }
  'run by hand, it says how to register it': {
    let outcome = ^(plugin-entry).filename | complete
    check ($outcome.exit_code == 2 and 'plugin add' in $outcome.stderr) ($outcome | to nuon)
  }
} }
