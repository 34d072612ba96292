# Named columns, CSV files, and statistics of data with gaps.
use support.nu *

def sales [] {
  [[shop price units]; [2 1.5 4] [1 null 1] [2 3.5 null] [1 2.0 6] [3 0.5 2]] | upload --allow-missing
}

def named [] { download --named }

export def main [] { {
  'names last through what keeps the columns': {
    let m = sales
    let names = [shop price units]
    for kept in [
      $m ($m * 2) ($m | vulkan matrix abs) ($m | vulkan matrix slice 1..2) ($m | vulkan matrix map { $in + 1 })
      ($m | vulkan matrix mean --axis 0) ($m | vulkan matrix cumsum --axis 0) ($m | vulkan matrix concat $m)
      ($m | vulkan matrix to-device cpu) ($m | vulkan matrix eval) ($m | vulkan matrix diff)
    ] { $kept.columns | is $names }
    for lost in [($m | vulkan matrix transpose) ($m | vulkan matrix sum --axis 1) ($m | vulkan matrix sort)] {
      $lost.columns | is []
    }
    ($m | vulkan matrix slice 0.. 1..).columns | is [price units]
    $m.price | is [1.5 NaN 3.5 2 0.5]
  }
  'into-nu --named gives a table or a record': {
    sales | vulkan matrix slice 0..0 | named | is [{shop: 2, price: 1.5, units: 4}]
    sales | vulkan matrix max --axis 0 | named | is {shop: 3, price: 3.5, units: 6}
    sales | vulkan matrix slice 0..0 | download --as-records | columns | is [col0 col1 col2]
  }
  'from-nu reads gaps only when asked, and other types as numbers': {
    let failure = try { [[a]; [1] [null]] | upload } catch { get msg }
    check ('--allow-missing' in $failure) $failure
    [[a]; ['1'] [''] [NA]] | upload --allow-missing | is [[1] [NaN] [NaN]]
    [true 2kB 1500ms 1970-01-02T01:00:00+01:00] | upload | is [1 2000 1.5 86400]
  }
  'reductions skip NaN when asked': {
    let m = sales
    let present = [1.5 3.5 2.0 0.5]
    $m.price | vulkan matrix mean | is NaN
    $m.price | vulkan matrix sum --skip-nan | is 7.5
    $m.price | vulkan matrix stddev --skip-nan --sample | is-near ($present | math stddev --sample)
    $m.price | vulkan matrix variance --skip-nan | is-near ($present | math variance)
    $m.price | vulkan matrix norm --skip-nan --order 1 | is 7.5
    $m | vulkan matrix mean --axis 0 --skip-nan | is-near [1.8 1.875 3.25]
    $m | vulkan matrix median --axis 0 | is [2 NaN NaN]
    $m | vulkan matrix median --axis 0 --skip-nan | is [2 1.75 3]
    $m | vulkan matrix quantile 1 --axis 1 --skip-nan | is [4 1 3.5 6 3]
    refuses '50' 'from 0 to 1' { $m | vulkan matrix quantile 50 }
  }
  'rows are sorted, chosen and grouped': {
    let m = sales
    $m | vulkan matrix sort-by price | get price | is [0.5 1.5 2 3.5 NaN]
    $m | vulkan matrix sort-by price --reverse | get price | is [3.5 2 1.5 0.5 NaN]
    $m | vulkan matrix sort-by shop units | get units | is [1 6 4 NaN 2]
    $m | vulkan matrix where {|row| $row.shop == 1 and $row.2 > 1 } | is [[1 2 6]]
    $m | vulkan matrix compact | get shop | is [2 1 3]
    $m | vulkan matrix compact units | get shop | is [2 1 1 3]
    $m | vulkan matrix take ($m.shop | vulkan matrix argsort) | get shop | is [1 1 2 2 3]
    $m | vulkan matrix group-by shop count | named | get count | is [2 2 1]
    $m | vulkan matrix group-by shop sum | is [[1 NaN 7] [2 5 NaN] [3 0.5 2]]
    $m | vulkan matrix group-by shop mean --skip-nan | is [[1 2 3.5] [2 2.5 4] [3 0.5 2]]
    $m | vulkan matrix group-by shop max | is [[1 2 6] [2 3.5 4] [3 0.5 2]]
    $m | vulkan matrix where {|row| $row.shop > 9 } | vulkan matrix group-by shop sum | is []
    refuses '$row.shop' '`where`' { $m | vulkan matrix filter {|row| $row.shop > 1 } }
    refuses 'cost' 'only shop, price, units' { $m | vulkan matrix select cost }
    refuses '5' '5' { $m | vulkan matrix take [0 5] }
  }
  'a column name may have spaces': {
    [['unit price' n]; [2 3]] | upload | vulkan matrix map --rows {|row| $row.'unit price' * $row.n } | is [6]
  }
  'rolling statistics are those of the windows': {
    let values = dice 1 40 | each { into float }
    let windows = $values | window 20
    let m = $values | upload
    $m | vulkan matrix rolling max 20 | is ($windows | each { math max })
    $m | vulkan matrix rolling median 20 | is ($windows | each { math median })
    $m | vulkan matrix rolling stddev 20 --sample | is-near ($windows | each { math stddev --sample })
    refuses 'mode' 'unknown statistic' { $m | vulkan matrix rolling mode 3 }
  }
  'factors multiply back to their matrix': {
    let a = vulkan matrix random normal 5 3 --seed 1
    let parts = $a | vulkan matrix svd
    $parts.u | vulkan matrix map {|u, s| $u * $s } $parts.s | vulkan matrix multiply $parts.vh | is-near $a
    let square = $a | vulkan matrix cov
    $square | vulkan matrix inv | vulkan matrix multiply $square | is-near (vulkan matrix identity 3)
    ($square | vulkan matrix eigh).values | download | math product | is-near ($square | vulkan matrix det)
    refuses 'vulkan matrix eigh' 'not symmetric' { [[1 2] [0 4]] | upload | vulkan matrix eigh }
    let spectrum = $a | vulkan matrix fft --axis 0
    $spectrum.real | vulkan matrix fft --axis 0 --inverse --imag $spectrum.imag | get real | is-near $a
  }
  'a CSV file goes out and in whole': {
    sales | vulkan matrix to-csv sales.csv
    vulkan matrix from-csv sales.csv | named | is (sales | named)
    open sales.csv | columns | is [shop price units]
    refuses sales.csv 'already exists' { sales | vulkan matrix to-csv sales.csv }
    let chosen = vulkan matrix from-csv sales.csv --columns [units shop] --dtype f32 --device cpu
    [$chosen.columns $chosen.dtype $chosen.device] | is [[units shop] f32 cpu]
  }
  'from-csv shows what it left out, and names its flags': {
    "who;size\r\nAl;1,250\r\n" | save a.csv
    refuses a.csv '--decimal' { vulkan matrix from-csv a.csv }
    let m = vulkan matrix from-csv a.csv --decimal ','
    [$m.left_out $m] | is [[who] [[1.25]]]
    "id\n16777217\n" | save b.csv
    refuses b.csv '--round' { vulkan matrix from-csv b.csv --dtype f32 }
  }
} }
