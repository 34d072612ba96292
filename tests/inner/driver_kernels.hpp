#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include "gpu/driver.hpp"

// Small kernels in the dialect, which every driver must compile and run.
namespace fusile::sample_kernels {

/// target[i] = 3 * source[count - 1 - i] + addend, so each launch reads other groups' results.
inline constexpr std::string_view mirror = R"(
struct Params { u64 source; u64 target; u64 count; u64 addend; };
KERNEL {
  u64 i = u64(GROUP_IN_PIECE) * u64(GROUP_SIZE) + u64(THREAD_INDEX);
  if (i >= params.count) return;
  u32 x = load_u32(params.source + u64(4) * (params.count - u64(1) - i));
  store_u32(params.target + u64(4) * i, 3u * x + u32(params.addend));
})";

/// Each group adds its own index to its element.
inline constexpr std::string_view add_group_index = R"(
struct Params { u64 target; };
KERNEL {
  if (THREAD_INDEX != 0u) return;
  u64 place = params.target + u64(4u * GROUP_IN_PIECE);
  store_u32(place, load_u32(place) + GROUP_IN_PIECE);
})";

/// Sums one element a thread through shared memory.
inline constexpr std::string_view group_sum = R"(
struct Params { u64 data; };
SHARED u32 totals[GROUP_SIZE];
FUNCTION void add_to(INOUT(u32) total, IN(u32) x) { total += x; }
KERNEL {
  totals[THREAD_INDEX] = load_u32(params.data + u64(4u * THREAD_INDEX));
  UNROLL for (u32 reach = GROUP_SIZE / 2; reach > 0u; reach /= 2u) {
    barrier();
    if (THREAD_INDEX < reach) add_to(totals[THREAD_INDEX], totals[THREAD_INDEX + reach]);
  }
  if (THREAD_INDEX == 0u) store_u32(params.data, totals[0]);
})";

/// Changes six 64-bit words through loads and stores of every width.
inline constexpr std::string_view every_width = R"(
struct Params { u64 data; };
KERNEL {
  if (THREAD_INDEX != 0u) return;
  u64 at = params.data;
  store_u8(at + u64(1), u8(u32(load_u8(at + u64(1))) + 1u));
  store_u16(at + u64(4), u16(u32(load_u16(at + u64(4))) + 1u));
  u64 wide = load_u64(at + u64(8));
  store_u64(at + u64(8), make_u64(high_half(wide), multiply_high(u32(wide), 16u)));
  u32x4 four = load_u32x4(at + u64(16));
  store_u32x4(at + u64(16), make_u32x4(four.w, four.z, four.y, four.x));
  u32x2 two = load_u32x2(at + u64(32));
  store_u32x2(at + u64(32), make_u32x2(two.y, two.x));
})";

/// Changes floats in ways that show contraction, fast maths and flushing to zero.
inline constexpr std::string_view float_rules = R"(
struct Params { u64 data; };
FUNCTION f32 get(u64 data, u32 i) { return f32_from_bits(load_u32(data + u64(4u * i))); }
FUNCTION void put(u64 data, u32 i, f32 x) { store_u32(data + u64(4u * i), bits_of_f32(x)); }
KERNEL {
  if (THREAD_INDEX != 0u) return;
  u64 data = params.data;
  EXACT f32 difference = get(data, 0u) * get(data, 0u) - get(data, 1u) * get(data, 1u);
  EXACT f32 zero = get(data, 2u) + get(data, 7u);
  EXACT f32 not_a_number = get(data, 3u) * get(data, 7u);
  EXACT f32 subnormal = get(data, 6u) * 0.5f;
  put(data, 0u, difference);
  put(data, 2u, zero);
  put(data, 3u, not_a_number != not_a_number ? not_a_number : 1.0f);
  put(data, 5u, raw_abs(get(data, 5u)));
  put(data, 6u, subnormal);
})";

/// x = 2 * sqrt(x) + x, in f64.
inline constexpr std::string_view double_root = R"(
struct Params { u64 data; };
KERNEL {
  if (THREAD_INDEX != 0u) return;
  f64 x = f64_from_bits(load_u64(params.data));
  store_u64(params.data, bits_of_f64(mul_add(raw_sqrt(x), f64(2), x)));
})";

/// Takes an f64, and an integer of each sign, to f32 and back.
inline constexpr std::string_view through_f32 = R"(
struct Params { u64 data; };
KERNEL {
  if (THREAD_INDEX != 0u) return;
  u64 at = params.data;
  store_u64(at, bits_of_f64(f64(f32(f64_from_bits(load_u64(at))))));
  u32 whole = u32(f64_from_bits(load_u64(at + u64(8))));
  store_u64(at + u64(8), bits_of_f64(f64(u32(f32(whole)))));
  i32 negative = i32(f64_from_bits(load_u64(at + u64(16))));
  store_u64(at + u64(16), bits_of_f64(f64(i32(f32(negative)))));
})";

/// Steps x = 3 * x + 1 as often as asked.
inline constexpr std::string_view long_loop = R"(
struct Params { u64 data; u64 turns; };
KERNEL {
  if (THREAD_INDEX != 0u) return;
  u32 x = load_u32(params.data);
  NO_UNROLL for (u32 turn = 0u; turn < u32(params.turns); ++turn) x = 3u * x + 1u;
  store_u32(params.data, x);
})";

/// Takes the most parameters that a launch may have, and stores the last at the first.
inline std::string last_parameter() {
  std::string members;
  for (std::size_t i = 0; i < gpu::max_launch_words; ++i) members += fmt::format("u64 p{};", i);
  return fmt::format(R"(
struct Params {{ {} }};
KERNEL {{ if (THREAD_INDEX == 0u) store_u64(params.p0, params.p{}); }})",
                     members, gpu::max_launch_words - 1);
}

inline constexpr std::string_view broken = R"(
struct Params { u64 data; };
KERNEL { store_u32(params.data, no_such_name); })";

}  // namespace fusile::sample_kernels
