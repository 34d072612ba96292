target_sources(fusile_objects PRIVATE argument_uses.cpp data.cpp extract.cpp gamma.cpp
  interpreter.cpp library_calls.cpp lift.cpp lifter.cpp llvm_api.cpp memory.cpp numbers.cpp
  objects.cpp printing.cpp program.cpp reader.cpp state.cpp structure.cpp types.cpp
  vector_access.cpp)
if(APPLE)
  target_sources(fusile_objects PRIVATE bitcode_macos.cpp)
else()
  target_sources(fusile_objects PRIVATE bitcode.cpp)
endif()
