target_sources(fusile_objects PRIVATE builder.cpp call_record.cpp check_inheritance.cpp
  control_flow.cpp deferred_check.cpp faults.cpp function.cpp layout.cpp node.cpp scalar.cpp
  value_types.cpp verify.cpp)
