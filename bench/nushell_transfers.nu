# The median of three runs, after one that only warms up.
def measure [work: closure]: any -> duration {
  let input = $in
  0..3 | each { $input | timeit $work } | skip 1 | math median
}

const polars_script = '
import polars, statistics, sys, timeit
times = timeit.repeat(lambda: polars.read_csv(sys.argv[1]).to_series(0).sum(), number=1, repeat=4)
print(statistics.median(times[1:]))'

def row [name: string, ours: duration, peer: string, theirs: duration]: nothing -> record {
  {workload: $name, plugin: $ours, peer: $peer, its_time: $theirs, ratio: ($theirs / $ours | math round --precision 2)}
}

def round-trips [count: int]: nothing -> table {
  let numbers = vulkan matrix random normal ($count // 20) 20
  [
    [name, value, flags];
    [$'($count) numbers in and out, as lists', ($numbers | vulkan matrix into-nu), {named: false}]
    [$'($count) numbers in and out, as a table', ($numbers | vulkan matrix into-nu --named), {named: true}]
  ] | each {|case|
    let named = $case.flags.named
    let ours = $case.value | measure { vulkan matrix from-nu | vulkan matrix into-nu --named=$named | length }
    row $case.name $ours 'an echo' ($case.value | measure { plugin-echo | length })
  }
}

def files [rows: int, python: any]: nothing -> table {
  let file = mktemp --tmpdir --suffix .csv
  vulkan matrix random normal $rows 20 | vulkan matrix to-csv --force $file
  let name = $'a CSV file of ((ls $file).0.size), and the sum of a column'
  let ours = null | measure { vulkan matrix from-csv $file | get col0 | vulkan matrix sum }
  mut found = [(row $name $ours open (timeit { open $file | get col0 | math sum }))]
  if $python != null {
    $found ++= [(row $name $ours Polars (1sec * (^$python -c $polars_script $file | into float)))]
  }
  rm $file
  $found
}

# Times data on its way in and out, on the default device. It needs nu_plugin_echo loaded too.
def main [
  --numbers: int = 1_000_000  # In each list and table
  --rows: int = 2_500_000  # Of the CSV file, at some 400 bytes each
  --polars: path  # A Python that has Polars, to read the file with too
  --nuon  # Print NUON, not a table
]: nothing -> any {
  let results = (round-trips $numbers) ++ (files $rows $polars)
  if $nuon { $results | to nuon } else { $results | table --width 160 }
}
