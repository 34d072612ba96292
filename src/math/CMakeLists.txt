target_sources(fusile_objects PRIVATE angle_reduction.cpp complex.cpp conversions.cpp division.cpp
  doubles.cpp error_function.cpp exponentials.cpp float_format.cpp fourier.cpp halves.cpp
  hyperbolic.cpp integers.cpp logarithms.cpp lower.cpp philox.cpp power.cpp roots.cpp rotation.cpp
  rounding.cpp signs_and_order.cpp soft_arithmetic.cpp soft_conversions.cpp sort_keys.cpp
  subnormals.cpp trigonometry.cpp wide.cpp)
