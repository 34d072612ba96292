#include "cpu/fourier_kernels.hpp"

#include "cpu/vector_function.hpp"
#include "cpu/vectors.hpp"
#include "math/fourier.hpp"

namespace fusile::cpu {
namespace {

class row_writer {
 public:
  row_writer(ir_writer& ir, dtype type, const graph::function& body)
      : ir_(ir), type_(type), body_(body) {}

  void define_stage(int radix) {
    ir_.define(
        fourier_function_name, {"ptr", "i64", "i64", "ptr", "ptr", "i64"},
        [&](const ir_values& in) {
          const ir_value shorter = ir_.binary("udiv", in[2], integer(radix));
          ir_.count(integer(0), ir_.binary("udiv", in[1], in[2]), 1, [&](const ir_value& block) {
            ir_.count(integer(0), shorter, 1, [&](const ir_value& offset) {
              const ir_value first = ir_.binary("add", ir_.binary("mul", block, in[2]), offset);
              const auto row = [&](int k) { return ir_.binary("add", first, times(shorter, k)); };
              ir_values arguments;
              for (int k = 0; k < radix; ++k) append_row(arguments, in[0], row(k));
              const ir_value root = ir_.binary("mul", offset, in[5]);
              for (int k = 1; k < radix; ++k) {
                for (const ir_value& roots : {in[3], in[4]}) {
                  const ir_value address = element_address(ir_, type_, roots, times(root, k));
                  arguments.push_back(
                      load_vector(ir_, {type_, spacing::broadcast, address}, all_lanes()));
                }
              }
              const ir_values results = body_.apply(ir_, {all_lanes()}, arguments);
              for (int k = 0; k < radix; ++k)
                store_row(in[0], row(k), std::span(results).subspan(2UL * k));
            });
          });
        });
  }

  void define_output(bool twiddles) {
    ir_.define(fourier_function_name, {"ptr", "ptr", "i64", "ptr", "ptr", "i64", "ptr"},
               [&](const ir_values& in) {
                 ir_.count(integer(0), in[2], 1, [&](const ir_value& number) {
                   const ir_value position =
                       ir_.load("i32", element_address(ir_, u32, in[1], number), 0);
                   ir_values arguments;
                   append_row(arguments, in[0], ir_.convert("zext", position, "i64"));
                   if (twiddles) {
                     append_row(arguments, in[3], number);
                     append_row(arguments, in[4], integer(0));
                   }
                   arguments.push_back(splat(ir_, type_, in[5]));
                   store_row(in[6], number, body_.apply(ir_, {all_lanes()}, arguments));
                 });
               });
  }

 private:
  ir_value times(const ir_value& number, std::int64_t factor) {
    return ir_.binary("mul", number, integer(factor));
  }

  place part_of(const ir_value& rows, const ir_value& row, std::int64_t part) {
    const ir_value index =
        ir_.binary("add", times(row, 2 * lane_count), integer(part * lane_count));
    return {type_, spacing::contiguous, element_address(ir_, type_, rows, index)};
  }

  void append_row(ir_values& arguments, const ir_value& rows, const ir_value& row) {
    for (const int part : {0, 1})
      arguments.push_back(load_vector(ir_, part_of(rows, row, part), all_lanes()));
  }

  void store_row(const ir_value& rows, const ir_value& row, std::span<const ir_value> parts) {
    for (const int part : {0, 1})
      store_vector(ir_, part_of(rows, row, part), parts[part], all_lanes());
  }

  ir_writer& ir_;
  dtype type_;
  vector_function body_;
};

/// As the step's element function, `body` is the key of the module, so all lengths share it.
module_ref request(const job& work, dtype type, const graph::function& body,
                   const std::function<void(row_writer&)>& define) {
  plan::step part = work.planned;
  part.element = body;
  return work.for_part(part).request([&] {
    ir_writer ir;
    row_writer rows(ir, type, body);
    define(rows);
    return ir.text();
  });
}

}  // namespace

module_ref request_stage(const job& work, dtype type, int radix) {
  return request(work, type, math::butterfly(type, radix),
                 [&](row_writer& rows) { rows.define_stage(radix); });
}

module_ref request_output(const job& work, dtype type, bool twiddles) {
  return request(work, type, math::fourier_output(type, twiddles),
                 [&](row_writer& rows) { rows.define_output(twiddles); });
}

}  // namespace fusile::cpu
