target_sources(fusile_objects PRIVATE array.cpp bits.cpp blocks.cpp bounds.cpp captures.cpp
  checks.cpp closeness.cpp comparisons.cpp complex.cpp composer.cpp creation.cpp deferred_checks.cpp
  device.cpp draws.cpp elementwise.cpp evaluation.cpp exact.cpp messages.cpp moments.cpp nodes.cpp
  operands.cpp primitives.cpp printing.cpp random_order.cpp ranges.cpp reducers.cpp reductions.cpp
  sharing.cpp skipping_nan.cpp slicing.cpp tracing.cpp tracing_map.cpp tracing_views.cpp
  transfer.cpp type_limits.cpp views.cpp)
