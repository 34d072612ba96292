# Every error underlines what caused it, and names the cause in its message.
use support.nu *

def grid [] { [[1 2 3] [4 5 6]] | upload }

export def main [] { {
  'bad lists': {
    refuses '[3]' 'ragged: expected a list of 2' { [[1 2] [3]] | upload }
    refuses '3' 'ragged' { [[1 2] 3] | upload }
    refuses '[2]' 'ragged' { [1 [2]] | upload }
    refuses '0x[01]' 'row 1, column 0, found binary' { [[1 2] [0x[01] 4]] | upload }
    refuses 'null' 'index [1], found nothing' { [1 null] | upload }
    refuses "'1'" 'found string' { '1' | upload }
    refuses '1..' 'no end' { 1.. | upload }
    refuses '--shape [3]' 'has 3 elements, but the input has 2' { [1 2] | upload --shape [3] }
    refuses '-2' '0 or more' { [1 2] | upload --shape [-2] }
    refuses '$inner' 'nest more than 16' { 1..16 | reduce --fold [1] {|_, inner| [$inner] } | upload }
  }
  'bad tables': {
    refuses "'n/a'" 'row 1, column "b", found string "n/a"' { [[a b]; [1 2] [3 'n/a']] | upload }
    refuses "''" 'row 0, column "a", found an empty cell' { [[a]; ['']] | upload }
    refuses "''" 'ends in a separator' { [[a '']; [1 '']] | upload }
    refuses "'+-1'" 'row 0, column "a"' { [[a]; ['+-1']] | upload }
    refuses "'1,5'" 'decimal comma' { [[a]; ['1,5']] | upload }
    refuses "'1;2'" '--separator' { [['a;b']; ['1;2']] | upload }
    refuses '0x[01]' 'row 0, column "b", found binary' { [[a b]; [1 0x[01]]] | upload }
    refuses '{a: 3}' 'row 1 is missing column "b"' { [{a: 1, b: 2} {a: 3}] | upload }
    refuses '4' 'row 1 has an extra column "c"' { [{a: 1} {a: 3, c: 4}] | upload }
    refuses '[2]' 'expected a record at row 1' { [{a: 1} [2]] | upload }
  }
  'a bad stream is dropped, even an endless one': {
    refuses '0x[01]' 'index [150]' { 0.. | each { if $in == 150 { 0x[01] } else { 1 } } | upload }
    let failure = try { 0..9 | each { 1 / (5 - $in) } | upload } catch { get rendered }
    check ('Division by zero' in $failure) $failure
    'text' | save a.txt
    refuses open 'byte stream' { open --raw a.txt | upload }
  }
  'bad devices, dtypes and lengths': {
    refuses '--device d99' cpu { vulkan matrix zeros 2 --device d99 }
    refuses d99 d99 { grid | vulkan matrix to-device d99 }
    refuses '--dtype f16' 'use f64 or f32' { vulkan matrix zeros 2 --dtype f16 }
    refuses '0' positive { vulkan matrix zeros 2 0 }
    refuses '-1' positive { vulkan matrix identity -1 }
    refuses '9999999999' overflows { vulkan matrix ones 8888888888 9999999999 }
    refuses '17' 'at most 16 axes' { vulkan matrix ones 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 17 }
    refuses '0 1 0' step { vulkan matrix arange 0 1 0 }
    refuses '--generator mt' 'philox or mtgp32' { vulkan matrix random uniform 2 --generator mt }
    refuses '--high 1' low { vulkan matrix random integers 2 --low 5 --high 1 }
    refuses '--stddev -1' '-1' { vulkan matrix random normal 2 --stddev -1 }
    refuses '--high 99999999' exactly { vulkan matrix random integers 2 --high 99999999 --dtype f32 }
  }
  'reshape': {
    refuses 'vulkan matrix reshape' contiguous { grid | vulkan matrix transpose | vulkan matrix reshape 6 }
    refuses 'vulkan matrix reshape' contiguous { grid | vulkan matrix transpose | vulkan matrix reshape -f }
    refuses 'vulkan matrix reshape' contiguous {
      vulkan matrix zeros 2 3 | vulkan matrix transpose | vulkan matrix reshape 6
    }
    refuses '2 2' 'has 6 elements' { grid | vulkan matrix reshape 2 2 }
    refuses '-1' positive { grid | vulkan matrix reshape 2 -1 }
    refuses 'vulkan matrix reshape' 'needs lengths' { grid | vulkan matrix reshape }
  }
  'only the right side broadcasts, and only when asked': {
    let row = [1 2 3] | upload
    let m = grid
    refuses '$row' '--broadcast' { $m | vulkan matrix add $row }
    refuses '$row' 'shapes differ' { $m * $row }
    refuses '$m' '[2, 3] does not broadcast to [3]' { $row | vulkan matrix subtract --broadcast $m }
    refuses '[1 2 3]' 'found list' { $m | vulkan matrix add [1 2 3] }
    refuses 'true' 'expected a vulkan matrix, found bool' { true | vulkan matrix sum }
    refuses '++' 'only the operators' { $m ++ $m }
  }
  'operands have one dtype and one device': {
    let narrow = [[1 2 3] [4 5 6]] | upload --dtype f32
    refuses '$narrow' 'f64 and f32' { (grid) + $narrow }
    refuses '$narrow' 'f64 and f32' { (grid) == $narrow }
    refuses '$narrow' 'f64 and f32' { grid | vulkan matrix multiply $narrow }
    refuses '$narrow' 'f64 and f32' { grid | vulkan matrix concat $narrow }
    for other in (vulkan matrix devices | where device != (grid).device).device {
      let far = grid | vulkan matrix to-device $other
      refuses '$far' 'devices differ' { grid | vulkan matrix add $far }
    }
  }
  'products and solve': {
    let m = grid
    let v = [1 2] | upload
    let cube = vulkan matrix ones 2 2 2
    refuses '$m' '[2, 3] by [2, 3]: the inner lengths differ' { $m | vulkan matrix multiply $m }
    refuses '$cube' '1 or 2 axes' { $v | vulkan matrix multiply $cube }
    refuses '$m' 'shape [] by' { $v | vulkan matrix multiply --multall $v $m }
    refuses '2' 'expected a vulkan matrix, found int' { $v | vulkan matrix multiply 2 }
    refuses '$m' square { $m | vulkan matrix solve $v }
    let singular = [[1 2] [2 4]] | upload
    refuses '$singular' singular { $singular | vulkan matrix solve $v }
    let long = [1 2 3] | upload
    refuses '$long' solve { vulkan matrix identity 2 | vulkan matrix solve $long }
  }
  'axes, positions and cell paths': {
    refuses '--axis 2' 'axis 2 is out of range for shape [2, 3]' { grid | vulkan matrix sum --axis 2 }
    refuses '--axis -1' 'axis -1' { grid | vulkan matrix max --axis -1 }
    refuses 'vulkan matrix mean' mean { [] | upload | vulkan matrix mean }
    refuses 'vulkan matrix argmax' 'every element is NaN' { [NaN NaN] | upload | vulkan matrix argmax }
    refuses 'vulkan matrix argmin' 'index [1] is NaN' { [[1 NaN] [NaN NaN]] | upload | vulkan matrix argmin --axis 1 }
    refuses '2' 'index 2 is out of range' { grid | vulkan matrix get-row 2 }
    refuses '-1' 'index -1' { grid | vulkan matrix get-col -1 }
    refuses 'vulkan matrix get-col' '2 axes' { [1 2] | upload | vulkan matrix get-col 0 }
    refuses '[1 2]' 'length 3, but 2' { grid | vulkan matrix set-row 0 [1 2] }
    refuses '-3' 'index -3' { grid | vulkan matrix slice -3 }
    refuses '0.5..1' 'range of ints' { grid | vulkan matrix slice 0.5..1 }
    refuses '2' 'no axis' { grid | vulkan matrix slice 0 1 2 }
    refuses 'vulkan matrix into-nu' '2 axes' { [1] | upload | vulkan matrix into-nu --as-records }
    refuses '7' 'index 7' { (grid).7 }
    refuses rows 'no column "rows"' { (grid).rows }
    let v = [1 0 1] | upload
    refuses '$v' 'cannot join' { grid | vulkan matrix concat $v }
    refuses '$v' mask { grid | vulkan matrix filter $v }
  }
  'files': {
    refuses absent.npy 'No such file' { vulkan matrix from-npy absent.npy }
    refuses absent/a.npy 'No such file' { grid | vulkan matrix to-npy absent/a.npy }
    refuses '"a\u{0}b"' NUL { grid | vulkan matrix to-npy "a\u{0}b" }
    refuses a.npy to-npy { grid | save a.npy }
  }
  'other values outlive running out of memory': {
    let kept = (grid) + 1
    let huge = vulkan matrix ones 1000000 1000000
    refuses 'vulkan matrix eval' 'out of memory' { $huge | vulkan matrix eval }
    refuses 'vulkan matrix into-nu' 'too large for Nushell' { $huge | vulkan matrix into-nu }
    $kept | is [[2 3 4] [5 6 7]]
  }
} }
