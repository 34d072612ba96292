#include <thrust/host_vector.h>

#include "cases.hpp"

differential::outcomes differential::from_host_forms() { return run_all<thrust::host_vector>(); }
