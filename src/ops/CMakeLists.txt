target_sources(fusile_objects PRIVATE array.cpp checks.cpp composer.cpp creation.cpp device.cpp
  elementwise.cpp evaluation.cpp guard_inheritance.cpp guard_list.cpp guards.cpp
  messages.cpp nodes.cpp operands.cpp primitives.cpp printing.cpp
  reducers.cpp reductions.cpp sharing.cpp slicing.cpp tracing.cpp tracing_map.cpp tracing_views.cpp transfer.cpp views.cpp)
target_sources(fusile_objects PRIVATE comparisons.cpp draws.cpp exact.cpp moments.cpp ranges.cpp)
