# What each command computes, against values worked out by hand.
use support.nu *

def grid [] { [[1 2 3] [4 5 6]] | upload }
def cube [] { 0..23 | upload --shape [2 3 4] }
def nothing-by-three [] { [] | upload --shape [0 3] }

export def main [] { {
  'devices lists the cpu and the device under test': {
    let listed = vulkan matrix devices
    check ('cpu' in $listed.device and (grid).device in $listed.device) ($listed | to nuon)
    check ($listed.name | all { is-not-empty }) 'a device has no name'
  }
  'a value shows its shape, dtype and device': {
    let m = vulkan matrix zeros 2 3 --device cpu
    $m | describe | is 'vulkan matrix'
    $'($m)' | is '{shape: [2, 3], dtype: f64, device: cpu, elements: <use vulkan matrix into-nu>}'
    [($m | get --ignore-case SHAPE) $m.Ndim! $m.SIZE? ($m | select DTYPE!)] | is [[2 3] 2 null {DTYPE: f64}]
    [$m.shape $m.dtype $m.device $m.ndim $m.size $m.absent?] | is [[2 3] f64 cpu 2 6 null]
  }
  'cell paths index the first axis': {
    [(grid).1 (grid).1.2 (grid).2? (cube).1.2 ([7 8] | upload).1] | is [[4 5 6] 6 null [20 21 22 23] 8]
  }
  'creation': {
    vulkan matrix zeros 1 2 1 | is [[[0] [0]]]
    vulkan matrix full -1.5 2 | is [-1.5 -1.5]
    vulkan matrix identity 2 --dtype f32 | is [[1 0] [0 1]]
    vulkan matrix arange 3 0 -1 | is [3 2 1]
    vulkan matrix arange 0 | is []
    (vulkan matrix ones 2 --dtype f32).dtype | is f32
  }
  'a seed fixes random numbers, on every device': {
    for generator in [philox mtgp32] {
      let drawn = vulkan matrix random uniform 5 --seed 7 --generator $generator | download
      vulkan matrix random uniform 5 --seed 7 --generator $generator --device cpu | is $drawn
      let other = vulkan matrix random uniform 5 --seed 8 --generator $generator | download
      check ($drawn != $other) 'two seeds gave the same numbers'
    }
    check ((vulkan matrix random uniform 5) != (vulkan matrix random uniform 5)) 'no fresh seed'
    let philox = vulkan matrix random uniform 5 --seed 7
    check ($philox != (vulkan matrix random uniform 5 --seed 7 -g mtgp32)) 'one generator for both'
  }
  'random numbers follow their distributions': {
    let uniform = vulkan matrix random uniform 100000 --low -2 --high 4 --seed 1 | vulkan matrix eval
    [($uniform | vulkan matrix min) ($uniform | vulkan matrix max)] | is-near [-2 4] 0.001
    let normal = vulkan matrix random normal 100000 --mean 5 --stddev 2 --seed 1 | vulkan matrix eval
    [($normal | vulkan matrix mean) ($normal | vulkan matrix stddev)] | is-near [5 2] 0.01
    vulkan matrix random integers 200 --low -1 --high 3 --seed 1 | download | uniq | sort | is [-1 0 1 2]
  }
  'transpose reverses all axes': {
    let reversed = cube | vulkan matrix transpose
    [$reversed.shape $reversed.3.1] | is [[4 3 2] [7 19]]
  }
  'reshape goes by contiguity': {
    grid | vulkan matrix reshape 3 1 2 | is [[[1 2]] [[3 4]] [[5 6]]]
    grid | vulkan matrix transpose | vulkan matrix transpose | vulkan matrix reshape 6 | is [1 2 3 4 5 6]
    [[1 2 3]] | upload | vulkan matrix transpose | vulkan matrix reshape -f | is [1 2 3]
    grid | vulkan matrix transpose | vulkan matrix scale 1 | vulkan matrix reshape -f | is [1 4 2 5 3 6]
    nothing-by-three | vulkan matrix transpose | vulkan matrix reshape -f | is []
    5 | upload | vulkan matrix reshape 1 1 | is [[5]]
    vulkan matrix ones 2 2 | vulkan matrix reshape 4 | is [1 1 1 1]
    vulkan matrix identity 2 | vulkan matrix reshape 4 | is [1 0 0 1]
  }
  'the right side broadcasts': {
    grid | vulkan matrix add --broadcast ([10 20 30] | upload) | is [[11 22 33] [14 25 36]]
    grid | vulkan matrix subtract -b ([[1] [4]] | upload) | is [[0 1 2] [0 1 2]]
    grid | vulkan matrix divide -b (2 | upload) | is [[0.5 1 1.5] [2 2.5 3]]
    grid | vulkan matrix add -1 | is [[0 1 2] [3 4 5]]
  }
  'operators': {
    let v = [-7 7 1.5] | upload
    let w = [2 -2 4] | upload
    [($v + $w) ($v - $w) ($v * $w) ($v / $w)] | is [[-5 5 5.5] [-9 9 -2.5] [-14 -14 6] [-3.5 -3.5 0.375]]
    [($v // $w) ($v mod $w) ($v ** 2) ($v / 0)] | is [[-4 -4 0] [1 -1 1.5] [49 49 2.25] [-inf inf inf]]
    $v ** $w | is-near [49 (1 / 49) 5.0625]
    mut total = $v
    $total += 1
    [$total $v] | is [[-6 8 2.5] [-7 7 1.5]]
  }
  'order gives masks, and equality one bool': {
    let v = [1 2 3 NaN] | upload
    [($v < 2) ($v <= 2) ($v > 2) ($v >= 2)] | is [[1 0 0 0] [1 1 0 0] [0 0 1 0] [0 1 1 0]]
    do {|untyped| $untyped > 1 | vulkan matrix sum } $v | is 2
    $v > ([0 2 4 0] | upload) | is [1 0 0 0]
    [((grid) == (grid)) ((grid) != (grid)) ((grid) == (grid) * 2) ($v == $v)] | is [true false false false]
    [((grid) == (grid | vulkan matrix reshape 6)) ($v == 1) ($v != null)] | is [false false true]
  }
  'multiply takes all four pairings': {
    let v = [1 0 -1] | upload
    grid | vulkan matrix multiply (grid | vulkan matrix transpose) | is [[14 32] [32 77]]
    grid | vulkan matrix multiply $v | is [-2 -2]
    [1 -1] | upload | vulkan matrix multiply (grid) | is [-3 -3 -3]
    let dot = $v | vulkan matrix multiply $v
    [($dot | describe) $dot] | is [float 2]
    [[] []] | upload | vulkan matrix multiply (nothing-by-three) | is [[0 0 0] [0 0 0]]
    [] | upload | vulkan matrix multiply ([] | upload) | is 0
  }
  'swap exchanges only the first two factors': {
    let a = [[1 2] [3 4]] | upload
    let p = [[0 1] [1 0]] | upload
    let d = [[1 0] [0 10]] | upload
    $a | vulkan matrix multiply --swap $p | is [[3 4] [1 2]]
    $a | vulkan matrix multiply -s -a $p $d $p | is [[40 3] [20 1]]
    $a | vulkan matrix multiply $p $d | is [[2 1] [4 3]]
  }
  'solve pivots, and takes several right sides': {
    let a = [[0 2] [4 1]] | upload
    $a | vulkan matrix solve ([4 6] | upload) | is-near [1 2]
    $a | vulkan matrix solve (vulkan matrix identity 2) | is-near [[-0.125 0.25] [0.5 0]]
  }
  'an axis is dropped, down to rank 0': {
    cube | vulkan matrix sum --axis 1 | is [[12 15 18 21] [48 51 54 57]]
    let total = [1 2] | upload | vulkan matrix sum -a 0
    [$total.shape $total] | is [[] 3]
    grid | vulkan matrix sum | describe | is float
  }
  'reductions of nothing and of NaN': {
    let none = [] | upload
    [($none | vulkan matrix sum) ($none | vulkan matrix max) ($none | vulkan matrix min)] | is [0 -inf inf]
    nothing-by-three | vulkan matrix sum -a 0 | is [0 0 0]
    nothing-by-three | vulkan matrix max -a 0 | is [-inf -inf -inf]
    let v = [1 NaN 3] | upload
    [($v | vulkan matrix sum) ($v | vulkan matrix mean) ($v | vulkan matrix max)] | is [NaN NaN 3]
    [NaN NaN] | upload | vulkan matrix max | is (-inf)
  }
  'statistics': {
    grid | vulkan matrix mean -a 1 | is [2 5]
    grid | vulkan matrix variance -a 0 | is [2.25 2.25 2.25]
    grid | vulkan matrix stddev --sample -a 1 | is-near [1 1]
    [1000000001 1000000002 1000000003] | upload | vulkan matrix variance -s | is-near 1
    [[3 4] [5 12]] | upload | vulkan matrix norm -a 1 | is-near [5 13]
    [3 -4] | upload | vulkan matrix norm --order 1 | is 7
    [[1 NaN 9] [8 2 8]] | upload | vulkan matrix argmax -a 1 | is [2 0]
    grid | vulkan matrix argmax | to nuon | is '5'
  }
  'f32 computes in f32': {
    let v = [16777216 1] | upload --dtype f32
    [($v | vulkan matrix sum) ($v + 1) ($v * 0.5).dtype ($v > 1).dtype] | is [16777216 [16777216 2] f32 f32]
    [0.1] | upload --dtype f32 | is [0.10000000149011612]
  }
  'rows and columns': {
    let m = grid
    [($m | vulkan matrix get-row 1) ($m | vulkan matrix get-col 2)] | is [[4 5 6] [3 6]]
    cube | vulkan matrix get-row 1 | is (seq 12 23)
    $m | vulkan matrix set-row 0 [7 8 9] | is [[7 8 9] [4 5 6]]
    $m | vulkan matrix set-col 1 ([0 -1] | upload) | is [[1 0 3] [4 -1 6]]
    cube | vulkan matrix set-row 0 (seq 1 12) | get 0.2 | is [9 10 11 12]
    $m | is [[1 2 3] [4 5 6]]
  }
  'slice takes ranges as Nushell writes them': {
    let v = 0..5 | upload
    for case in [
      [1..3 [1 2 3]] [1..<3 [1 2]] [4.. [4 5]] [..1 [0 1]] [(-2..) [4 5]] [1..-2 [1 2 3 4]]
      [0..2..5 [0 2 4]] [3..1 [3 2 1]] [(-1..-2..) [5 4 3 2 1 0]] [4..99 [4 5]] [9.. []] [2..<2 []] [-1 5]
    ] { $v | vulkan matrix slice $case.0 | is $case.1 }
    cube | vulkan matrix slice 1 1.. 0..1 | vulkan matrix reshape 4 | is [16 17 20 21]
  }
  'concat, sort, cumsum and filter': {
    grid | vulkan matrix concat (nothing-by-three) ([[7 8 9]] | upload) | is [[1 2 3] [4 5 6] [7 8 9]]
    [3 NaN -1 2] | upload | vulkan matrix sort --reverse | is [3 2 -1 NaN]
    [[3 1] [2 4]] | upload | vulkan matrix sort -a 0 | is [[2 1] [3 4]]
    grid | vulkan matrix cumsum | is [1 3 6 10 15 21]
    grid | vulkan matrix cumsum -a 0 | is [[1 2 3] [5 7 9]]
    grid | vulkan matrix filter ((grid) > 4) | is [5 6]
    grid | vulkan matrix filter ([0 1] | upload) | is [[4 5 6]]
    grid | vulkan matrix filter ((grid) > 9) | is []
  }
  'to-device moves and converts': {
    let moved = grid | vulkan matrix transpose | vulkan matrix to-device cpu --dtype f32
    [$moved.device $moved.dtype $moved] | is [cpu f32 [[1 4] [2 5] [3 6]]]
    let back = $moved | vulkan matrix to-device (grid).device --dtype f64
    check ($back == (grid | vulkan matrix transpose)) 'the round trip changed it'
  }
} }
