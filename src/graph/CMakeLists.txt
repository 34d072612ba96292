target_sources(fusile_objects PRIVATE builder.cpp dependence.cpp function.cpp layout.cpp node.cpp op_table.cpp
  scalar.cpp value_types.cpp)

target_sources(fusile_objects PRIVATE greatest_index.cpp)
