// A user's Thrust program, with one function that cannot be traced.

#include <iostream>

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

int main() {
  thrust::device_vector<int> x(1000);
  thrust::sequence(x.begin(), x.end());
  thrust::transform(x.begin(), x.end(), x.begin(), [](int i) { return 2 * i + 1; });
  std::cout << thrust::reduce(x.begin(), x.end()) << '\n';
}
