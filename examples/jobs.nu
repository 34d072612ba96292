# The three jobs of docs/nushell.md. Load them with `use examples/jobs.nu *`.

# The leading principal components of the input's standardised columns.
export def principal-components [count: int, names: list<string>]: any -> table {
  let data = $in
  if ($names | is-empty) { error make {msg: 'the table has no rows'} }
  let spread = $data | vulkan matrix stddev --axis 0
  for column in ($names | zip ($spread > 0 | vulkan matrix into-nu) | where $it.1 == 0) {
    error make {msg: $'column "($column.0)" is constant, or not finite'}
  }
  let scores = $data
    | vulkan matrix subtract --broadcast ($data | vulkan matrix mean --axis 0)
    | vulkan matrix divide --broadcast $spread
  mut rest: any = ($scores | vulkan matrix transpose | vulkan matrix multiply $scores) / $data.shape.0
  mut found = []
  for _ in 1..$count {
    # Every row of a high power of the correlations lies along their leading axis.
    mut p: any = $rest
    for _ in 1..4 {
      $p = $p | vulkan matrix multiply --multall $p $p $p $p $p $p $p
      $p /= $p | vulkan matrix norm
    }
    let longest = $p | vulkan matrix norm --axis 1 | vulkan matrix argmax
    let row = $p | vulkan matrix slice $longest..$longest
    let axis = $row / ($row | vulkan matrix norm)
    let along = $axis | vulkan matrix transpose | vulkan matrix multiply $axis
    let variance = $rest * $along | vulkan matrix sum
    $found ++= [{variance: $variance, axis: ($names | zip $axis.0 | into record)}]
    $rest -= $along * $variance
  }
  $found
}

# Estimates pi from random points in the unit square, which are never stored.
export def monte-carlo-pi [points: int, device?: string]: nothing -> float {
  let x = vulkan matrix random uniform $points --seed 1 --device $device
  let y = vulkan matrix random uniform $points --seed 2 --device $device
  4 * ($x * $x + $y * $y < 1 | vulkan matrix mean)
}

# The weights of the input's columns, then the intercept, that best predict `target`.
export def least-squares [target: any]: any -> list<float> {
  vulkan matrix lstsq --intercept $target | vulkan matrix into-nu
}
