#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <span>
#include <vector>

#include <fusile/creation.hpp>
#include <fusile/detail/trace.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>

// Elements as the library holds them, with each leaf apart, and their way to and from the host.
namespace fusile::detail {

template <element T>
constexpr std::size_t leaf_count() {
  if constexpr (number<T>) {
    return 1;
  } else if constexpr (complex_element<T>) {
    return 2;
  } else if constexpr (record<T>) {
    return word_count<T>;
  } else {
    return []<std::size_t... Indices>(std::index_sequence<Indices...>) {
      return (std::size_t{0} + ... + leaf_count<host_t<std::tuple_element_t<Indices, T>>>());
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  }
}

template <element T>
scalars to_scalars(const T& value) {
  return collect_leaves<scalars>([](scalar leaf) { return leaf; }, value);
}

template <element T>
T from_scalars(std::span<const scalar> leaves) {
  auto next = leaves.begin();
  return detail::map_leaves([&]<class Leaf>(Leaf /*zero*/) { return next++->template as<Leaf>(); },
                            T{});
}

/// Waits for columns of one element each, which are computed together.
scalars fetch(const columns& single);

template <element T>
T fetch_as(const columns& single) {
  return from_scalars<T>(fetch(single));
}

/// Waits for the elements, and converts them to `T`.
template <element T>
std::vector<T> to_host(const columns& parts) {
  if constexpr (number<T>) {
    return parts.front().to_vector<T>();
  } else if constexpr (complex_number<T>) {
    return make_complex(parts[0], parts[1]).template to_vector<T>();
  } else {
    evaluate(parts);
    const dtypes types = leaf_types<T>();
    std::vector<T> values(static_cast<std::size_t>(parts.front().size()));
    std::vector<std::vector<std::byte>> leaves;
    for (const dtype type : types) {
      std::vector<std::byte>& bytes = leaves.emplace_back(values.size() * size_of(type));
      parts[leaves.size() - 1].copy_to(bytes, type);
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      auto next = leaves.begin();
      const auto load = [&]<class Leaf>(Leaf leaf) {
        std::memcpy(&leaf, next++->data() + i * sizeof(Leaf), sizeof(Leaf));
        return leaf;
      };
      values[i] = detail::map_leaves(load, T{});
    }
    return values;
  }
}

/// A copy on a device of the host elements in a range, converted to `T`.
template <element T, class HostIterator>
columns to_device(const char* call, HostIterator first, HostIterator last, const device& where) {
  const auto send = [&](std::span<const std::byte> bytes, dtype type) {
    return upload(call, bytes, {bytes.size() / size_of(type)}, type, placement(where));
  };
  if constexpr (number<T> && requires {
                  requires std::contiguous_iterator<HostIterator>;
                  requires std::same_as<std::iter_value_t<HostIterator>, T>;
                }) {
    return {send(std::as_bytes(std::span(first, last)), dtype_of<T>)};
  } else {
    std::vector<std::vector<std::byte>> leaves(leaf_count<T>());
    const dtypes types = leaf_types<T>();
    std::size_t count = 0;
    for (std::size_t room = 0; first != last; ++first, ++count) {
      if (count == room) {
        room = 2 * room + 1;
        for (std::size_t i = 0; i < leaves.size(); ++i) leaves[i].resize(room * size_of(types[i]));
      }
      auto next = leaves.begin();
      const auto append = [&](const auto& leaf) {
        std::memcpy(next->data() + count * sizeof leaf, &leaf, sizeof leaf);
        return ++next != leaves.end();
      };
      detail::map_leaves(append, static_cast<T>(*first));
    }
    columns parts;
    for (const dtype type : types) {
      parts.push_back(send(std::span(leaves[parts.size()]).first(count * size_of(type)), type));
    }
    return parts;
  }
}

}  // namespace fusile::detail
