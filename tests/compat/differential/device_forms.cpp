#include <thrust/device_vector.h>

#include "cases.hpp"

differential::outcomes differential::from_device_forms() {
  return run_all<thrust::device_vector>();
}
