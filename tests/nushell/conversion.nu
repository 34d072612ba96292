# Data on its way in and out.
use support.nu *

const samples = $root | path join tests data npy

export def main [] { {
  'nesting gives the shape': {
    for case in [[5 []] [[] [0]] [[1 2.5] [2]] [[[] []] [2 0]] [[[[1] [2]] [[3] [4]]] [2 2 1]]] {
      let m = $case.0 | upload
      [$m.shape $m] | is [$case.1 $case.0]
    }
    5 | upload | download | describe | is float
    [1 2] | upload | download | describe | is 'list<float>'
  }
  'special floats survive': {
    [NaN inf -inf -0.0 5e-324 1.7976931348623157e308] | upload
    | is [NaN inf -inf -0.0 5e-324 1.7976931348623157e308]
  }
  'an integer is exact, or refused until --round allows it': {
    [9007199254740992 -9223372036854775808 1700000000000000000] | upload
    | is [9007199254740992 -9223372036854775808 1700000000000000000]
    refuses '1700000000000000001' '--round' { [1 1700000000000000001] | upload }
    refuses '9223372036854775807' 'row 0, column "t"' { [[t]; [9223372036854775807]] | upload }
    refuses "' -0123456789012345678901'" '--round' { [[t]; [' -0123456789012345678901']] | upload }
    refuses '16777216..16777218' '--round' { 16777216..16777218 | upload --dtype f32 }
    [[t u]; [1700000000000000001 '16777217']] | upload --round --dtype f32 | get 0.1 | is 16777216
    [[t]; ['18446744073709551616']] | upload | is [[18446744073709551616.0]]

    let header = open --raw ($samples | path join i64.npy) | into binary | first 128
    let count = (vulkan matrix from-npy --round ($samples | path join i64.npy)).size
    for whole in [1700000000000000001 9223372036854775807] {
      $header ++ (1..$count | each { $whole | into binary } | bytes collect) | save --force big.npy
      refuses big.npy $'($whole) exactly; --round' { vulkan matrix from-npy big.npy }
      vulkan matrix from-npy big.npy --round | vulkan matrix max | is $whole
    }
  }
  'no command rounds an integer that matters, or overflows f32': {
    let narrow = [[1 2]] | upload --dtype f32
    refuses '16777217' exactly { vulkan matrix full 16777217 2 --dtype f32 }
    refuses '16777217' exactly { $narrow | vulkan matrix set-row 0 [1 16777217] }
    refuses '16777217' exactly { $narrow >= 16777217 }
    refuses '16777219' exactly { vulkan matrix arange 16777219 --dtype f32 }
    vulkan matrix arange 16777216 16777221 2 --dtype f32 | is [16777216 16777218 16777220]
    $narrow * 16777217 | is [[16777216 33554432]]

    let wide = [inf 1e300] | upload
    $wide | vulkan matrix to-npy wide.npy
    refuses '1e300' 'too large for f32' { [inf 1e300] | upload --dtype f32 --round }
    refuses '1e300' 'too large for f32' { $narrow | vulkan matrix scale 1e300 }
    refuses '--mean 1e300' 'too large for f32' { vulkan matrix random normal 2 --mean 1e300 --dtype f32 }
    refuses 'vulkan matrix to-device' 'index [1]' { $wide | vulkan matrix to-device --dtype f32 }
    refuses wide.npy 'too large for f32' { vulkan matrix from-npy wide.npy --dtype f32 }
    [1e307] | upload | vulkan matrix round --precision 5 | is [1e307]
  }
  'a conversion gives the elements or names the way': {
    let m = [1 2] | upload
    for convert in [{ $m | save m.json } { $m | to msgpack } { {inside: [$m]} | to json }] {
      let message = try { do $convert; '' } catch { get msg }
      check ('into-nu' in $message) $'(view source $convert) gave: ($message)'
    }
    ls | is []
    check ('into-nu' in ($m | to text)) 'the text does not name the way'
  }
  'a shape may hold zeros, and axes after an empty one are lost': {
    let m = [] | upload --shape [2 0 3]
    [$m.shape $m] | is [[2 0 3] [[] []]]
    [7] | upload --shape [] | is 7
  }
  'columns are matched by name': {
    [{b: 1, a: 2} {a: 4, b: 3}] | upload | is [[1 2] [3 4]]
    [[start end]; [1 2]] | upload | is [[1 2]]
    [[a b]; [1 2]] | upload | download --as-records | is [{col0: 1.0, col1: 2.0}]
  }
  'a cell may be a number as text': {
    [[a b c d]; ['1.5' '+2' ' -3e2 ' "4\t"]] | upload | is [[1.5 2 -300 4]]
    "a, b\r\n1, 2.5\r\n3, 4\r\n" | from csv | upload | is [[1 2.5] [3 4]]
    "a,b,\n1,2,\n,,\n" | from csv | reject '' | compact --empty a | upload | is [[1 2]]
  }
  'ranges': {
    for range in [1..3 3..1 0..<2 0..3..10 0.5..2.5 0.0..0.1..0.5] {
      $range | upload | is ($range | each {})
    }
  }
  'streams longer than the window of acknowledgements': {
    1..1000 | each { $in * 2 } | upload | vulkan matrix sum | is 1001000
    (1..300 | each {|i| {x: $i, y: 1} } | upload).299 | is [300 1]
    (1..300 | where $it > 999 | upload).shape | is [0]
  }
  'a stream that the plugin itself feeds': {
    let v = [1 2] | upload
    1..200 | each {|i| $v * $i | download } | upload | vulkan matrix sum -a 0 | is [20100 40200]
  }
  'a message of many pieces': {
    let numbers = seq 1 50000
    check (($numbers | upload | download) == $numbers) 'the numbers changed'
  }
  'npy files keep rank, dtype and order': {
    for m in [
      (5 | upload) ([] | upload --shape [0 3]) ([0.5 NaN] | upload --dtype f32)
      (0..23 | upload --shape [2 3 4] | vulkan matrix transpose)
    ] {
      $m | vulkan matrix to-npy --force 'a b é.npy'
      let back = vulkan matrix from-npy 'a b é.npy'
      [$back.shape $back.dtype $back] | is [$m.shape $m.dtype $m]
    }
    ls --all | get name | is ['a b é.npy']
  }
  'to-npy writes the bytes that NumPy does': {
    [[0.25 0.5 0.75] [1 1.25 1.5]] | upload | vulkan matrix to-npy mine.npy
    open --raw mine.npy | into binary | is (open --raw ($samples | path join f64_2x3.npy) | into binary)
  }
  'from-npy reads what the library reads': {
    cd $samples
    vulkan matrix from-npy f32_fortran_2x3.npy | vulkan matrix reshape 6 | is [1 3 5 2 4 6]
    vulkan matrix from-npy i32_v3.npy | is [-2 -1 0 1 2]
    (vulkan matrix from-npy f64_2x3.npy --dtype f32).dtype | is f32
    let listed = open --raw expected.tsv | parse --regex '(?m)^(?<file>\w+\.npy)\s+\S+\s+(?<outcome>\w+)'
    check (($listed | length) > 10) 'the list of samples was not read'
    for sample in $listed {
      let file = $sample.file
      if $sample.outcome == load and $file !~ complex {
        vulkan matrix from-npy --round $file | is (vulkan matrix from-npy --round $file --device cpu)
      } else {
        refuses '$file' $file { vulkan matrix from-npy $file }
      }
    }
  }
  'to-npy leaves an existing file alone unless forced': {
    'precious' | save old.npy
    refuses old.npy 'already exists' { vulkan matrix ones 2 | vulkan matrix to-npy old.npy }
    refuses old.npy 'out of memory' {
      vulkan matrix ones 1000000 1000000 | vulkan matrix to-npy --force old.npy
    }
    [(open --raw old.npy | decode) (ls --all).name] | is [precious [old.npy]]
  }
} }
