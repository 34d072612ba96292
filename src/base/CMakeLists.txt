target_sources(fusile_objects PRIVATE descriptor.cpp draft.cpp host_memory.cpp)
