use ../examples/jobs.nu *

# The jobs again, in the fastest form found for Nushell's own `matrix`.

# Each use of a variable copies its matrix, so they are few.
def native-components [data: any, count: int, shape: list<int>]: nothing -> list<float> {
  let centred = $data | matrix subtract --broadcast (($data | matrix sum --axis 0) / $shape.0)
  let scatter: any = $centred | matrix transpose | matrix multiply $centred
  let squares: any = $scatter * (matrix identity $shape.1) | matrix sum --axis 0 | matrix into-nu
  let spread = [($squares.0 | math sqrt)] | into matrix
  mut rest: any = $scatter / ($spread | matrix transpose | matrix multiply $spread)
  mut variances = []
  for _ in 1..$count {
    mut p: any = $rest
    for _ in 1..4 {
      $p = $p | matrix multiply --multall $p $p $p $p $p $p $p
      $p /= $p * $p | matrix sum | math sqrt
    }
    $variances ++= [($rest * $p | matrix sum)]
    $rest -= $p * ($variances | last)
  }
  $variances
}

# With no random matrices and no masks, a plain loop beats anything that `matrix` can do. Spread
# over 16 cores by par-each, it took several times longer.
def native-pi [points: int]: nothing -> float {
  mut inside = 0
  for _ in 1..$points {
    if (random float) ** 2 + (random float) ** 2 < 1 { $inside += 1 }
  }
  4 * $inside / $points
}

# There is no `solve`, so this eliminates on the normal equations, a whole matrix at a time.
def native-least-squares [data: any, target: any, shape: list<int>]: nothing -> list<float> {
  let sums = $data | matrix sum --axis 0 | matrix reshape 1 $shape.1 | matrix get-row 0
  let gram: any = $data | matrix transpose | matrix multiply $data | matrix into-nu
  let moments: any = $target | matrix multiply $data | matrix into-nu | get 0
  mut system: any = $gram | enumerate
    | each {|row| $row.item ++ [($sums | get $row.index) ($moments | get $row.index)] }
    | append [($sums ++ [$shape.0 ($target | matrix sum)])]
    | into matrix
  for k in 0..$shape.1 {
    let row: any = $system | matrix get-row $k
    let pivot = ([$row] | into matrix) / ($row | get $k)
    let column = [($system | matrix get-col $k)] | into matrix | matrix transpose
    $system = $system - ($column | matrix multiply $pivot) | matrix set-row $k ($pivot | matrix get-row 0)
  }
  $system | matrix get-col ($shape.1 + 1)
}

# Gives the result of `work`, and its median time over `seconds`. The first run only warms up.
# With --native, a first run of seconds stands alone: nothing is compiled, so a second is no faster.
def measure [seconds: float, work: closure, --native]: any -> record {
  let input = $in
  let run = { $input | timeit --output $work }
  let first = do $run
  if $native and $first.time > 3sec { return $first }
  let end = (date now) + 1sec * $seconds
  mut times = [(do $run).time]
  while (date now) < $end { $times ++= [(do $run).time] }
  {output: $first.output, time: ($times | math median)}
}

# A table of correlated columns, and a target that is a noisy sum of them.
def make-data [rows: int]: nothing -> record {
  let draw = {|seed: int, rows: int, columns: int|
    vulkan matrix random normal $rows $columns --seed $seed --device cpu
  }
  let data = do $draw 1 $rows 20 | vulkan matrix multiply (do $draw 2 20 20)
  let noise = do $draw 3 $rows 1 | vulkan matrix reshape --flatten
  {data: $data, target: (($data | vulkan matrix sum --axis 1) + $noise)}
}

def to-native []: any -> any { vulkan matrix into-nu | into matrix }

def job-workloads [rows: int]: nothing -> table {
  let made = make-data $rows
  let data = $made.data | to-native
  let target = $made.target | vulkan matrix reshape 1 $rows | to-native | matrix reshape $rows
  let names = 1..20 | each { $'c($in)' }
  [
    {
      name: $'principal components, ($rows) x 20'
      native: { native-components $data 2 [$rows 20] }
      input: $made.data
      plugin: { principal-components 2 $names | get variance }
    }
    {
      name: $'least squares, ($rows) x 20'
      native: { native-least-squares $data $target [$rows 20] }
      input: [$made.data $made.target]
      plugin: { let both = $in; $both.0 | least-squares $both.1 }
    }
  ]
}

def workloads [shrink: int]: nothing -> table {
  let order = 2048 // $shrink
  let side = 1000 // $shrink
  let points = 1_000_000 // $shrink
  let square = vulkan matrix random uniform $order $order --seed 1 --device cpu
  let native_square = $square | to-native
  let grid = vulkan matrix random uniform $side $side --seed 2 --device cpu
  let lists: any = $grid | vulkan matrix into-nu
  let native_grid = $lists | into matrix
  let table: any = (make-data (50_000 // $shrink)).data | vulkan matrix into-nu --as-records
  let small = matrix identity 2
  let curve = {|x| if $x > 0.5 { $x | math sqrt } else { 2 * $x + 1 } }
  [
    {
      name: $'product of ($order) x ($order), and its sum'
      native: { $native_square | matrix multiply $native_square | matrix sum }
      input: $square
      plugin: { let m = $in; $m | vulkan matrix multiply $m | vulkan matrix sum }
    }
    {
      # The closure must not see the matrix in a variable, which would be copied for each element.
      name: $'map over ($side * $side), and its sum'
      native: { $native_grid | do { matrix map $curve } | matrix sum }
      input: $grid
      plugin: { vulkan matrix map $curve | vulkan matrix sum }
    }
    {
      name: $'Monte Carlo pi, ($points) points'
      native: { native-pi $points }
      plugin: {|device| monte-carlo-pi $points $device }
      tolerance: (5 / ($points | math sqrt))
    }
    ...([50_000 500_000] | each { job-workloads ($in // $shrink) } | flatten)
    {
      name: 'a trivial command'
      native: { $small | matrix transpose | is-not-empty }
      input: (vulkan matrix identity 2 --device cpu)
      plugin: { vulkan matrix transpose | is-not-empty }
    }
    {
      name: $'($side * $side) numbers in, as lists'
      native: { ($lists | into matrix).size }
      plugin: {|device| ($lists | vulkan matrix from-nu --device $device).size }
    }
    {
      name: $'($side * $side) numbers out, as lists'
      native: { $native_grid | matrix into-nu | last }
      input: $grid
      plugin: { vulkan matrix into-nu | last }
    }
    {
      name: $'a table of ($table | length) x 20 in'
      native: { ($table | into matrix).size }
      plugin: {|device| ($table | vulkan matrix from-nu --device $device).size }
    }
  ]
}

def agree [a: any, b: any, tolerance: float]: nothing -> bool {
  let numbers = {|value| [$value] | flatten | into float }
  ($a | describe) == ($b | describe) and (
    do $numbers $a | zip (do $numbers $b)
    | all { ($in.0 - $in.1 | math abs) <= $tolerance * (1 + ($in.0 | math abs)) }
  )
}

# Times the plugin beside Nushell's own `matrix`, warm, and checks that their results agree.
def main [
  ...devices: string  # Where the plugin computes; by default, on the default device
  --seconds: float = 1.0  # How long to repeat each measurement
  --shrink: int = 1  # Divide every size by this
  --only: string = ''  # Run only the workloads whose names match
  --nuon  # Print NUON, not a table
]: nothing -> any {
  let devices = $devices | default --empty [(vulkan matrix ones 1).device]
  let results = workloads $shrink | where name =~ $only | each {|workload|
    let native = null | measure --native $seconds $workload.native
    $devices | each {|device|
      let move = { vulkan matrix to-device $device | vulkan matrix eval }
      let input = match ($workload.input? | describe --detailed | get type) {
        nothing => null
        list => ($workload.input | each $move)
        _ => ($workload.input | do $move)
      }
      let work = $workload.plugin
      let plugin = $input | measure $seconds { do $work $device }
      if not (agree $native.output $plugin.output ($workload.tolerance? | default 1e-6)) {
        error make {msg: $'($workload.name): ($device) gave ($plugin.output), not ($native.output)'}
      }
      let speedup = $native.time / $plugin.time | math round --precision 2
      {workload: $workload.name, device: $device, native: $native.time, plugin: $plugin.time, speedup: $speedup}
    }
  } | flatten | collect
  if $nuon { $results | to nuon } else { $results | table --width 160 }
}
