# Laziness, lifetime and concurrency.
use support.nu *

def held [] { vulkan matrix counters | select bytes_in_use matrices }

# Nushell can lose the notice of a drop when two threads let go of a value at once, so a test that
# counts what is held starts with a new process.
def restart [] { plugin stop vulkan_matrix }

def resident [] {
  open $'/proc/((plugin-entry).pid)/status' | parse --regex 'VmRSS:\s*(?<size>\d+)'
  | get 0.size | into int | $in * 1KiB
}

export def main [] { {
  'commands launch nothing until a result is read': {
    let a = [1 2 3] | upload
    launches {
      let pending = $a * 2 | vulkan matrix sqrt | vulkan matrix map { $in + 1 } | vulkan matrix sum -a 0
      [($pending | table) $pending.shape ($pending | vulkan matrix explain)]
    } | is 0
    let plan = $a * 2 | vulkan matrix sum -a 0 | vulkan matrix explain
    check ('reduce' in $plan) $plan
  }
  'a pipeline fuses into its sum': {
    let a = vulkan matrix full 4 1000 1000 | vulkan matrix eval
    let count = launches { $a * 2 + 1 | vulkan matrix map {|x| $x - 6 } | vulkan matrix sum | is 3e6 }
    check ($count in 1..2) $'($count) launches'
  }
  'checking a closure stores no array': {
    restart
    vulkan matrix arange 1 1000001 | vulkan matrix map {|x| $x / $x } | vulkan matrix sum | is 1e6
    check ((vulkan matrix counters).peak_bytes < 1MB) $'the peak was ((vulkan matrix counters).peak_bytes)'
  }
  'copies share data, and the last drop frees it': {
    restart
    do {
      let a = vulkan matrix arange 1000000 | vulkan matrix eval
      let others = [$a $a ($a | vulkan matrix reshape 1000 1000 | vulkan matrix transpose)]
      $others.2.0.1 | is 1000
      let bytes = (held).bytes_in_use
      check ($bytes >= 8MB and $bytes < 9MB) $'($bytes) are in use'
    }
    eventually 'the memory was not freed' { (held) == {bytes_in_use: 0b, matrices: 0} }
  }
  'the collector waits for the last value': {
    restart
    $env.config.plugin_gc.default = {enabled: true, stop_after: 50ms}
    do {
      let a = [1 2] | upload
      sleep 400ms
      $a | is [1 2]
    }
    eventually 'the idle plugin was not stopped' { (plugin-entry).status != running }
  }
  'a value from before a restart is an error': {
    let old = [1 2] | upload
    restart
    let new = [3 4] | upload
    refuses '$old' 'before the plugin restarted' { $old | vulkan matrix sum }
    refuses '$old' 'before the plugin restarted' { $new + $old }
    $new | is [3 4]
  }
  'par-each shares values between calls': {
    let v = [1 2 3] | upload | vulkan matrix scale 2
    1..200 | par-each --threads 8 --keep-order {|k|
      1..3 | each { $in * $k } | upload | vulkan matrix add $v | vulkan matrix map { $in + $k } | vulkan matrix sum
    } | is (1..200 | each { $in * 9 + 12 })
  }
  'ten thousand commands leave memory flat': {
    let spin = {|rounds|
      mut v = vulkan matrix zeros 1000
      for round in 1..$rounds {
        $v = $v + 1 | vulkan matrix reshape 10 100 | vulkan matrix reshape 1000
        $v | vulkan matrix eval | vulkan matrix max | is $round
      }
    }
    restart
    do $spin 200
    let before = resident
    do $spin 2000
    check ((held).bytes_in_use < 100kB and (held).matrices < 10) $'the plugin holds (held)'
    check ((resident) - $before < 1MiB) $'the plugin grew from ($before) to (resident)'
  }
  'a loop that never reads its result stays bounded': {
    mut v = vulkan matrix zeros 100000
    for _ in 1..2000 { $v += 1 }
    check ((held).bytes_in_use < 4MB) $'the plugin holds (held)'
    $v | vulkan matrix max | is 2000
  }
} }
