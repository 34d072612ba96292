target_sources(fusile_objects PRIVATE convolution.cpp fft.cpp rolling.cpp rolling_median.cpp
  transform.cpp)
