#pragma once

#include <future>
#include <span>

#include <fusile/array.hpp>

namespace fusile::core {

template <array_element T>
auto array::to_vector_async() const {
  // The thread lets go of the array as soon as it is done, and not only when the future goes.
  return std::async(std::launch::async, [values = queued()]() mutable {
    return array(std::move(values)).to_vector<T>();
  });
}

template <class Range>
auto array::copy_to_async(Range&& destination) const {
  const std::span elements(std::forward<Range>(destination));
  return std::async(std::launch::async, [values = queued(), elements]() mutable {
    array(std::move(values))
        .read_into("copy_to_async", std::as_writable_bytes(elements),
                   dtype_of<typename decltype(elements)::value_type>);
  });
}

}  // namespace fusile::core
