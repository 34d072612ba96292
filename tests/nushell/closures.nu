# Compiled closures, against Nushell running the same closure on each element.
use support.nu *

const inputs = [-7.5 -2.5 -2.0 -1.0 -0.25 0.0 1e-20 0.3 0.5 1.0 2.0 2.5 3.0 40.0]

# The results are Nushell's, and an element at which Nushell raises an error is an error too.
def agrees [closure, elements = $inputs] {
  let outcomes = $elements | each {|x| {x: $x, wanted: (try { $x | do $closure $x })} }
  let sound = $outcomes | where wanted != null
  try { $sound.x | upload | vulkan matrix map $closure | is-near $sound.wanted } catch {|error|
    fail $'(view source $closure): ($error.msg)'
  }
  for x in ($outcomes | where wanted == null).x {
    let message = try { $sound.x ++ [$x] | upload | vulkan matrix map $closure; '' } catch { get msg }
    check ($'at index [($sound | length)]' in $message) $'(view source $closure) at ($x): ($message)'
  }
}

def compiles [closure] { [1 2] | upload | vulkan matrix map $closure }

def pick [roll, choices] { $choices | get ($roll mod ($choices | length)) }

# The source of a random expression, made from rolls 1, 2 and 3, 4 to 7 and so on, as in a heap.
# Its operations are exact or correctly rounded, so both sides take the same branches.
def expression [rolls, place = 1] {
  let roll = $rolls | get $place
  if $place * 2 >= ($rolls | length) { return (pick $roll ['$x' '$x' '$x' '$k' '2' '(-3)' '0.5']) }
  let a = expression $rolls ($place * 2)
  let b = expression $rolls ($place * 2 + 1)
  let order = pick ($roll // 16) ['<' '<=' '>' '>=' '==' '!=']
  let body = pick $roll [
    $'($a) + ($b)' $'($a) - ($b)' $'($a) * ($b)' $'($a) mod ($b)' $'($a) // 4 + ($b)'
    $'if ($a) ($order) 1 { ($b) } else { 7 }'
    $'if $x < 2 and ($a) ($order) $x { 1.5 } else { ($b) }'
    $'let t($place) = ($a); $t($place) * $t($place) - ($b)'
    $'($a) - ($b) | math (pick ($roll // 16) [abs floor ceil round])'
  ]
  '(' + $body + ')'
}

export def main [] { {
  'numbers on either side': {
    agrees {|x| 2 * $x + 1 - (3 - $x) / 4 }
    agrees {|x| 1 / $x }
    agrees {|x| $x mod -2 + 7 mod $x + $x // 2 }
    agrees {|x| 2 ** $x + $x ** 2 + $x ** 3 }
    agrees {|x| 4 }
  }
  'the element as the input': {
    agrees { $in * $in }
    agrees { math abs }
    agrees {|x| $in + $x }
    agrees {|x: float| $x + 1 | $in * 2 }
  }
  'let, mut and captured numbers': {
    let k = 3
    let half = 0.5
    let negates = true
    agrees {|x| let y = $x * $k; let y = $y + $half; if $negates { 0 - $y } else { $y } }
    agrees {|x| mut y = $x; if $x > 1 { $y += 10 }; $y *= 2; $y }
  }
  'numbers in captured lists and records': {
    use std/math
    let model = {weights: [0.5 3], offset: {by: 2}}
    agrees {|x| $x * $model.weights.1 + $model.offset?.by * $math.PI + $model.OFFSET!.by }
  }
  'branches': {
    agrees {|x| if $x < -1 { -1 } else if $x <= 1 { $x } else if $x >= 3 { 9 } else { 1 } }
    agrees {|x| if ($x > 0 and $x != 2) or not ($x > -2) { 1 } else { 0 } }
    agrees {|x| if ($x > 0) xor ($x > 2) { 1 } else { 0 } }
    agrees {|x| if $x < 0 { return 0 }; $x * 2 }
  }
  'lists and ranges': {
    let codes = [1 2.5 40]
    let span = -2..5
    agrees {|x| [$x 0] | math max }
    agrees {|x| [([$x (-1)] | math max) 2] | math min }
    agrees {|x| ([$x 1 $x] | math sum) + ([$x 4] | math avg) + ($codes | math max) }
    agrees {|x| if $x in 1..4 { 1 } else if $x in -8..<-3 { 2 } else { 3 } }
    # Nushell 0.115.1 swaps the two kinds of end for a float, but not for an int.
    [2 3 4] | upload | vulkan matrix map {|x| if $x in 1..<3 { 1 } else if $x in 1..3 { 2 } else { 3 } } | is [1 2 3]
    agrees {|x| if $x not-in $span { 1 } else { 0 } }
    agrees {|x| if $x in 40..38..-9 { 1 } else if $x in 3.. { 2 } else { 0 } }
    agrees {|x| if $x in $codes { 1 } else if $x in [-1 0.5] { 2 } else { 0 } }
  }
  'match': {
    agrees {|x| match ($x | into int) { 0 => 10, 1 | 2 => 20, -7..-2 => 30, _ => $x } }
    agrees {|x| match $x { $y if $y > 2 => ($y * 2), $y if $y < 0 => 0, 0.5 => 7, _ => 1 } }
    agrees {|x| match ($x > 0) { true => 1, _ => 2 } }
  }
  'into int and into float': {
    agrees {|x| ($x | into int) mod 2 }
    agrees {|x| ($x > 1 | into int) + ($x | math floor | into float) / 2 }
  }
  'a second matrix': {
    let m = [[1 2] [3 4]] | upload
    $m | vulkan matrix map {|x, y| $x * 10 + $y } ($m * 2) | is [[12 24] [36 48]]
    $m | vulkan matrix map {|x: float, y: float| $y - $x } ([5 7] | upload) | is [[4 5] [2 3]]
    refuses '$y' 'neither a parameter' { $m | vulkan matrix map {|x, y| $x + $y } }
  }
  'an error counts only in the branch taken': {
    agrees {|x| if $x != 0 and 1 / $x > 1 { $x | math ln } else { 5 } }
    agrees {|x| if ($x | math sqrt) > 1 { 1 } else { 2 } }
  }
  'comparisons have the tolerance of Nushell': {
    agrees {|x| if $x == 0.1 + 0.2 { 1 } else if $x > 0 { 2 } else { 3 } } ($inputs ++ [NaN inf -inf])
  }
  'ints stay exact, and overflow': {
    agrees {|x| (($x | math floor) + 9007199254740993) mod 10 }
    agrees {|x| ($x | math ceil) * 4611686018427387904 }
    agrees {|x| 3 ** ($x | math round) }
    agrees {|x| (-9223372036854775807 - 1) mod ($x | math floor) }
  }
  'an error is that of the first element, at its operator': {
    let m = [[4 0.5] [0 -1]] | upload
    refuses '/' 'Division by zero, for the element 0 at index [1, 0]' {
      $m | vulkan matrix map {|x| ($x | math sqrt) + 1 / $x }
    }
    refuses '/' 'Division by zero' { $m | vulkan matrix filter {|x| 1 / $x > 1 } }
    refuses 'math sqrt' 'element -1' { $m | vulkan matrix filter {|x| ($x | math sqrt) > 1 } }
    refuses '*' overflow { $m | vulkan matrix map {|x| ($x | math ceil) * 4611686018427387904 } }
    [] | upload | vulkan matrix map {|x| $x / 0 } | is []
    [NaN 2] | upload | vulkan matrix map { math log 2 } | is [NaN 1]
  }
  'a variable keeps its type': {
    agrees {|x| let y: int = if $x > 1 { $x } else { 1 }; $y }
    agrees {|x| mut y = 1; if $x > 1 { $y += $x }; $y }
    agrees {|x| mut y: number = 1; $y += $x; $y }
    agrees {|x: int| $x }
  }
  'no number in a closure is changed to fit': {
    refuses '{|x| 9007199254740993 }' 'cannot hold exactly' { compiles {|x| 9007199254740993 } }
    let narrow = [16777216] | upload --dtype f32
    refuses '1e300' 'too large for f32' { $narrow | vulkan matrix map {|x| $x * 1e300 } }
    refuses '1e-50' 'too small for f32' { $narrow | vulkan matrix map {|x| $x / 1e-50 } }
    refuses '==' '16777217' { $narrow | vulkan matrix filter {|x| $x == 16777217 } }
  }
  'math commands': {
    agrees {|x| ($x | math sin) + 2 * ($x | math cos) + 3 * ($x | math tan) + ($x | math sin --degrees) }
    agrees {|x| ($x | math arcsin) + 2 * ($x | math arccos -d) + ($x | math arctan) }
    agrees {|x| ($x | math sinh) + 2 * ($x | math cosh) + 3 * ($x | math tanh) + ($x | math exp) }
    agrees {|x| ($x | math arcsinh) + ($x | math cbrt) + ($x / 50 | math arctanh) }
    agrees {|x| ($x | math arccosh) + ($x | math log 3) + ($x | math log 10) }
    agrees {|x| $x / 7 | math round --precision 2 }
  }
  'seeded random closures': {
    let closures = seeds 6 | each {|seed| '{|x| ' + (expression (dice $seed 16)) + ' }' }
    in-new-shell $'
      use ($root | path join tests nushell closures.nu | to nuon) all-agree
      let k = 5
      all-agree [($closures | str join "\n")]'
    | is ($closures | length)
  }
  'map keeps shape and dtype, and its result is contiguous': {
    let mapped = [[1 2] [3 4]] | upload --dtype f32 | vulkan matrix transpose | vulkan matrix map { $in + 1 }
    [$mapped.shape $mapped.dtype ($mapped | vulkan matrix reshape 4)] | is [[2 2] f32 [2 4 3 5]]
    [[1 2] [3 4]] | upload | vulkan matrix transpose | vulkan matrix map {|x| $x }
    | vulkan matrix reshape 4 | is [1 3 2 4]
    [] | upload | vulkan matrix map {|x| $x + 1 } | is []
  }
  'a new captured value compiles nothing': {
    let scaled = {|k| compiles {|x| $x * $k } | download }
    do $scaled 1.5 | is [1.5 3]
    let before = (vulkan matrix counters).kernels_compiled
    do $scaled 2.5 | is [2.5 5]
    (vulkan matrix counters).kernels_compiled | is $before
  }
  'filter takes a closure': {
    $inputs | upload | vulkan matrix filter {|x| $x > 2 or $x == -1 } | is [-1 2.5 3 40]
  }
  'what a kernel cannot do is refused': {
    let list: any = [1 2]
    let text: any = 'a'
    refuses 'random float' 'cannot compile' { compiles {|x| $x + (random float) } }
    refuses 'math sum' 'cannot compile' { compiles {|x| $x | math sum } }
    refuses '$list.2' 'no part' { compiles {|x| $x + $list.2 } }
    refuses '+' 'needs a number' { compiles {|x| $x + $list } }
    refuses '$text' 'its type is string' { compiles {|x| $x + $text } }
    refuses '$y' 'neither a parameter' { compiles {|x, y| $y } }
    refuses '$x' 'neither a parameter' { compiles {|...x| $x } }
    refuses '2kb' 'cannot compile' { compiles {|x| $x * 2kb } }
    refuses 'math log' 'written out or captured' { compiles {|x| 2 | math log $x } }
    refuses '/' 'Division by zero' { compiles {|x| $x / 0 } }
    refuses '{|x| $x > 1 }' 'must give a number' { compiles {|x| $x > 1 } }
    refuses '{|x| if $x > 1 { 1 } }' 'must give a number' { compiles {|x| if $x > 1 { 1 } } }
    refuses '{|x| $x }' 'must give a bool' { [1] | upload | vulkan matrix filter {|x| $x } }
    refuses while loop { compiles {|x| mut y = $x; while $y < 9 { $y += 1 }; $y } }
  }
  'a command that only shares the name of a built-in is refused': {
    def 'math sqrt' [] { 42 }
    refuses 'math sqrt' 'cannot compile' { compiles {|x| $x | math sqrt } }
  }
} }

# For the shell that runs the random closures. Gives their number.
export def all-agree [closures] {
  for closure in $closures { agrees $closure }
  $closures | length
}
