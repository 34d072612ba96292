#include "cpu/radix_kernels.hpp"

#include "cpu/vector_function.hpp"
#include "cpu/vectors.hpp"
#include "graph/arithmetic.hpp"
#include "math/sort_keys.hpp"

namespace fusile::cpu {
namespace {

/// From the bits of a key to its rank. A descending step puts NaN first.
graph::function rank_function(dtype key, dtype bits_type, bool descending) {
  graph::builder code;
  const graph::value rank = math::rank_of_bits(code.argument(bits_type), key);
  return code.finish({descending ? ~rank : rank});
}

class radix_writer {
 public:
  radix_writer(ir_writer& ir, dtype key, bool descending)
      : ir_(ir),
        type_(integer_type(size_of(key), false)),
        rank_(rank_function(key, type_, descending)) {}

  void define_varying() {
    ir_.define(varying_name, {"ptr", "i64", "ptr", "ptr"}, [&](const ir_values& in) {
      const ir_value model = load_ranks({type_, spacing::broadcast, in[2]}, all_lanes());
      const variables varying = ir_.declare(ir_values{{model.type, "zeroinitializer"}});
      for_each_vector(
          in[0], in[1], [&](const ir_value&, const ir_value& ranks, const ir_value& mask) {
            const ir_value changed = ir_.binary("xor", ir_.select(mask, ranks, model), model);
            ir_.set(varying, ir_values{ir_.binary("or", ir_.get(varying).front(), changed)});
          });
      const ir_value all = ir_.call_intrinsic(
          vector_type(type_, 1), "vector.reduce.or." + intrinsic_suffix(type_), ir_.get(varying));
      ir_.store(ir_.convert("zext", all, "i64"), in[3], 0);
    });
  }

  void define_digits() {
    ir_.define(digits_name, {"ptr", "i64", "i64", "ptr"}, [&](const ir_values& in) {
      const ir_value shift = splat(ir_, type_, in[2]);
      const auto store = [&](const ir_value& index, const ir_value& ranks, const ir_value& mask) {
        const ir_value digits =
            ir_.convert("trunc", ir_.binary("lshr", ranks, shift), vector_type(u8));
        store_vector(ir_, {u8, spacing::contiguous, ir_.advance(in[3], index)}, digits, mask);
      };
      for_each_vector(in[0], in[1], store);
    });
  }

  /// Each key counts the keys that belong before it.
  void define_places() {
    ir_.define(places_name, {"ptr", "i64", "ptr", "ptr"}, [&](const ir_values& in) {
      const auto rank_at = [&](const ir_value& index) {
        return element_address(ir_, type_, in[2], index);
      };
      for_each_vector(
          in[0], in[1], [&](const ir_value& index, const ir_value& ranks, const ir_value&) {
            store_vector(ir_, {type_, spacing::contiguous, rank_at(index)}, ranks, all_lanes());
          });
      ir_.count(integer(0), in[1], lane_count, [&](const ir_value& index) {
        const ir_value own =
            load_vector(ir_, {type_, spacing::contiguous, rank_at(index)}, all_lanes());
        const ir_value numbers = ir_.binary(
            "add", ir_.convert("trunc", lane_numbers(), vector_type(u32)), splat(ir_, u32, index));
        const variables before = ir_.declare(ir_values{{vector_type(u32), "zeroinitializer"}});
        ir_.count(integer(0), in[1], 1, [&](const ir_value& number) {
          const ir_value other =
              load_vector(ir_, {type_, spacing::broadcast, rank_at(number)}, all_lanes());
          const auto compare = [&](const char* how, const ir_value& a, const ir_value& b) {
            return ir_.let(vector_type(boolean), "icmp {} {}, {}", how, a, b.name);
          };
          const ir_value is_before =
              ir_.select(compare("ult", splat(ir_, u32, number), numbers),
                         compare("ule", other, own), compare("ult", other, own));
          ir_.set(before, ir_values{ir_.binary("add", ir_.get(before).front(),
                                               ir_.convert("zext", is_before, vector_type(u32)))});
        });
        store_vector(ir_, {u8, spacing::contiguous, ir_.advance(in[3], index)},
                     ir_.convert("trunc", ir_.get(before).front(), vector_type(u8)), all_lanes());
      });
    });
  }

 private:
  using vector_visitor =
      std::function<void(const ir_value& index, const ir_value& ranks, const ir_value& mask)>;

  ir_value load_ranks(const place& keys, const ir_value& mask) {
    return rank_.apply(ir_, {mask}, {load_vector(ir_, keys, mask)}).front();
  }

  /// Visits the whole vectors, then the ragged one.
  void for_each_vector(const ir_value& keys, const ir_value& count, const vector_visitor& visit) {
    const auto visit_at = [&](const ir_value& index, const ir_value& mask) {
      const ir_value address = element_address(ir_, type_, keys, index);
      visit(index, load_ranks({type_, spacing::contiguous, address}, mask), mask);
    };
    const ir_value whole = ir_.binary("and", count, integer(-lane_count));
    ir_.count(integer(0), whole, lane_count,
              [&](const ir_value& index) { visit_at(index, all_lanes()); });
    visit_at(whole, first_lanes(ir_, ir_.binary("sub", count, whole)));
  }

  ir_writer& ir_;
  dtype type_;
  vector_function rank_;
};

}  // namespace

std::string write_radix_module(dtype key, bool descending) {
  ir_writer ir;
  radix_writer functions(ir, key, descending);
  functions.define_varying();
  functions.define_digits();
  functions.define_places();
  return ir.text();
}

}  // namespace fusile::cpu
