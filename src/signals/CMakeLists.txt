target_sources(fusile_objects PRIVATE convolution.cpp fft.cpp transform.cpp)
