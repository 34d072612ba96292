target_sources(fusile_objects PRIVATE descriptor.cpp draft.cpp forks.cpp host_memory.cpp)
