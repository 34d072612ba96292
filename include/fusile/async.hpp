#pragma once

#include <future>

#include <fusile/array.hpp>

namespace fusile::core {

template <array_element T>
auto array::to_vector_async() const {
  return std::async(std::launch::async, [values = *this] { return values.to_vector<T>(); });
}

}  // namespace fusile::core
