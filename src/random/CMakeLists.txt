target_sources(fusile_objects PRIVATE distributions.cpp mtgp32.cpp mtgp32_state.cpp permutation.cpp
  normal_offset.cpp philox.cpp quantiles.cpp saved_state.cpp)
