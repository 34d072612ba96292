#include <algorithm>
#include <cstring>

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>

#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/deferred_checks.hpp"
#include "ops/nodes.hpp"
#include "runtime/device.hpp"

// Elements to and from the host.
namespace fusile {
namespace {

/// `x` in a form whose elements lie together once its node is stored. A small part of a pending
/// array gets a node of its own, so that reading it computes no more than that part.
array readable(const char* call, const array& x) {
  const auto& [values, where] = x.state();
  // A slice of an array that is being written is a lazy copy, which a download can do without.
  if (const auto original = where.state().original_of(values);
      original && original->source->call.is_write && original->map.is_contiguous() &&
      original->lengths() == values.lengths()) {
    return ops::to_array(*original, where);
  }
  const bool is_small_part = x.size() <= values.source_elements() / 2;
  const bool needs_copy = !x.is_contiguous() || (is_small_part && !values.source->call.is_write &&
                                                 !where.state().is_stored(*values.source));
  return needs_copy ? ops::as_whole_node(call, x) : x;
}

/// Past a container's cap, allocating would succeed and the process would then be killed.
void make_host_room(const char* call, std::uint64_t bytes, const device& where) {
  // Asking costs more than a small transfer does, and the reserve covers one.
  if (bytes < base::host_memory_reserve / 4) return;
  if (base::host_has_room(bytes + base::host_memory_reserve)) return;
  where.trim();
  if (!base::host_has_room(bytes + base::host_memory_reserve)) {
    fail<out_of_memory>("{}: out of memory: the host has no room for {} bytes", call, bytes);
  }
}

void download(const char* call, const array& x, std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  const array ready = readable(call, x);
  ops::require_checks(call, ready);
  x.device().state().download(call, ready.state().values, bytes);
}

scalar checked_cast(const char* call, scalar number, dtype type) {
  const scalar converted = number.astype(type);
  if (!ops::is_in_range(number, converted)) {
    fail("{}: {} does not fit {}; use a wider type, or astype to wrap or saturate on purpose", call,
         number, type);
  }
  return converted;
}

/// On the host, since a device may lack the type, and a kernel would cost a launch and a buffer.
void convert(const char* call, std::span<const std::byte> source, dtype from,
             std::span<std::byte> destination, dtype to) {
  static_assert(std::endian::native == std::endian::little);
  for (std::size_t i = 0; i < source.size() / size_of(from); ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &source[i * size_of(from)], size_of(from));
    bits = checked_cast(call, scalar(from, bits), to).bits();
    std::memcpy(&destination[i * size_of(to)], &bits, size_of(to));
  }
}

array upload_as_is(const char* call, std::span<const std::byte> bytes, const shape& lengths,
                   dtype type, const device& where) {
  if (bytes.empty()) return ops::add_array(call, where, graph::constant{false}, lengths, type);
  return ops::to_array(graph::view::whole(where.state().upload(call, bytes, lengths, type)), where);
}

void check_keeps_parts(const char* call, dtype from, dtype to) {
  if (is_complex(from) && !is_complex(to)) {
    fail(
        "{}: {} would lose its imaginary part as {}; use std::complex, or take real, imag or abs "
        "first",
        call, from, to);
  }
}

}  // namespace

array detail::upload(const char* call, std::span<const std::byte> bytes, const shape& lengths,
                     dtype type, const placement& options) {
  const device where = options.chosen_device();
  const dtype wanted = options.type.value_or(type);
  check_keeps_parts(call, type, wanted);
  if (is_complex(wanted)) {
    const placement of_parts(component_type(wanted), where);
    if (!is_complex(type)) return upload(call, bytes, lengths, type, of_parts).astype(wanted);
    const array split = ops::deinterleaved(
        call, upload(call, bytes, {lengths.elements(), 2}, component_type(type), of_parts));
    eval(split);
    return split.reshape(lengths);
  }
  if (wanted == type) return upload_as_is(call, bytes, lengths, type, where);

  make_host_room(call, lengths.elements() * size_of(wanted), where);
  std::vector<std::byte> elements(lengths.elements() * size_of(wanted));
  convert(call, bytes, type, elements, wanted);
  return upload_as_is(call, elements, lengths, wanted, where);
}

array core::from_bytes(std::span<const std::byte> bytes, const shape& lengths, dtype type,
                       const device& where) {
  ops::check_shape("from_bytes", lengths);
  if (const std::size_t needed = lengths.elements() * size_of(type); bytes.size() != needed) {
    fail("from_bytes: shape {} of {} takes {} bytes, not {}", lengths, type, needed, bytes.size());
  }
  const bool has_loose_booleans =
      type == boolean && std::ranges::any_of(bytes, [](std::byte b) { return b > std::byte{1}; });
  return detail::upload("from_bytes", bytes, lengths, has_loose_booleans ? u8 : type,
                        detail::placement(type, where));
}

array array::to(const core::device& target) const {
  if (target == device()) return *this;
  if (imaginary_) {
    eval(*this);
    return ops::by_parts(*this, [&](const array& part) { return part.to(target); });
  }
  const array ready = started("to", dtype());
  const std::size_t length = size() * size_of(dtype());
  const auto bytes = std::make_unique_for_overwrite<std::byte[]>(length);  // NOLINT(*-c-arrays)
  download("to", ready, {bytes.get(), length});
  return upload_as_is("to", {bytes.get(), length}, shape(), dtype(), target);
}

void array::check_is_single() const {
  if (size() != 1) {
    fail("item: shape {} has {} elements, not one; use to_vector, or reduce or slice it first",
         shape(), size());
  }
}

scalar array::item() const {
  check_is_single();
  check_keeps_parts("item", dtype(), component_type(dtype()));
  std::uint64_t bits = 0;
  download("item", *this, std::as_writable_bytes(std::span(&bits, 1)).first(size_of(dtype())));
  return {dtype(), bits};
}

scalar array::item_as(core::dtype type) const { return checked_cast("item", item(), type); }

array array::started(const char* call, core::dtype type) const {
  check_keeps_parts(call, dtype(), type);
  if (is_complex(type)) return ops::interleaved(call, *this).started(call, component_type(type));
  array ready = readable(call, *this);
  if (size() == 0) return ready;
  ops::require_checks(call, ready);
  device().state().evaluate(call, {&ready.state().values.source, 1});
  make_host_room(call, size() * size_of(dtype()), device());
  return ready;
}

array array::queued() const {
  try {
    if (imaginary_) {
      eval(*this);
      return *this;
    }
    array ready = readable("to_vector", *this);
    std::vector<graph::node_ptr> roots{ready.state().values.source};
    ops::append_status_words(*roots.front(), roots);
    if (size() > 0) device().state().evaluate("to_vector", roots);
    return ready;
  } catch (const error&) {
    return *this;  // The reader gets the error again.
  }
}

void detail::expect_to_fill(void* first, std::size_t bytes) noexcept {
  base::prefer_huge_pages({static_cast<std::byte*>(first), bytes});
}

void array::copy_to(std::span<std::byte> destination, core::dtype type) const {
  read_into("copy_to", destination, type);
}

void array::read_into(const char* call, std::span<std::byte> destination, core::dtype type) const {
  if (const std::size_t needed = size() * size_of(type); destination.size() != needed) {
    fail("{}: shape {} as {} takes {} bytes, not {}", call, shape(), type, needed,
         destination.size());
  }
  check_keeps_parts(call, dtype(), type);
  if (is_complex(type)) {
    ops::interleaved(call, *this).read_into(call, destination, component_type(type));
    return;
  }
  if (type == dtype()) {
    download(call, *this, destination);
    return;
  }
  make_host_room(call, size() * size_of(dtype()), device());
  std::vector<std::byte> elements(size() * size_of(dtype()));
  download(call, *this, elements);
  convert(call, elements, dtype(), destination, type);
}

}  // namespace fusile
