#include <fusile/evaluation.hpp>

#include "command.hpp"

namespace fusile::nu {
namespace {

outcome show_help(const call& made) { return made.ask_value("GetHelp"); }

item make_filesize(std::uint64_t bytes, span at) {
  return make_value("Filesize", static_cast<std::int64_t>(bytes), at);
}

outcome list_devices(const call& made) {
  const span at = made.head();
  item::list rows;
  for (const device& where : devices()) {
    rows.push_back(make_record({{"device", make_value("String", where.id(), at)},
                                {"name", make_value("String", where.name(), at)},
                                {"api", make_value("String", where.api(), at)},
                                {"memory", make_filesize(where.memory(), at)},
                                {"f64", make_value("Bool", where.has_f64(), at)}},
                               at));
  }
  return make_list(std::move(rows), at);
}

outcome move_to_device(const call& made) {
  const array values = made.input();
  const device where = made.positionals().empty() ? values.device() : to_device(made.positional(0));
  // Narrowing first and widening last moves the fewest bytes.
  if (made.dtype(values.dtype()) == f32) {
    return made.named_input().with(
        converted(values, f32, int_rounding::refused, made.head()).to(where));
  }
  return made.named_input().with(values.to(where).astype(f64));
}

outcome explain_plan(const call& made) {
  return make_value("String", explain(made.input()), made.head());
}

outcome evaluate_now(const call& made) {
  named_matrix given = made.named_input();
  eval(given.values);
  synchronize();
  return given;
}

outcome show_counters(const call& made) {
  const span at = made.head();
  const counter_values now = counters();
  return make_record({{"kernels_launched", make_int(now.kernels_launched, at)},
                      {"kernels_compiled", make_int(now.kernels_compiled, at)},
                      {"bytes_in_use", make_filesize(now.bytes_in_use, at)},
                      {"peak_bytes", make_filesize(now.peak_bytes, at)},
                      {"matrices", make_int(made.matrices().size(), at)}},
                     at);
}

}  // namespace

const command_family session_commands{
    {"",
     "Compute on matrices that stay on a GPU, or another device.",
     "gpu cuda array tensor fusile",
     flow::nothing_to_any,
     {},
     {{"Commands record work, which runs fused when a result is read",
       "@ arange 4 | @ scale 2 | @ add 1 | @ sum", "16.0"}},
     show_help},
    {"random",
     "Draw random matrices on a device.",
     "sample philox mtgp32",
     flow::nothing_to_any,
     {},
     {{"The mean of a thousand draws", "@ random uniform 1000 | @ mean"}},
     show_help},
    {"devices",
     "List the devices, best first.",
     "gpu cuda cpu hardware",
     flow::nothing_to_any,
     {},
     {{"The ids that --device takes", "@ devices | get device"}},
     list_devices},
    {"to-device",
     "Copy a matrix to another device, or convert its dtype.",
     "move transfer cast astype",
     flow::matrix_to_matrix,
     {{role::optional, "device", "String",
       "An id from `vulkan matrix devices`; by default its own"},
      {role::flag, "dtype", "String", "f64 or f32; by default its own"}},
     {{"To the CPU, as f32", "@ ones 2 | @ to-device cpu --dtype f32 | @ into-nu", "[1 1]"}},
     move_to_device},
    {"explain",
     "Show the steps that would compute a matrix, without running them.",
     "plan fusion kernel lazy",
     flow::matrix_to_any,
     {},
     {{"Three commands in one step", "@ arange 8 | @ scale 2 | @ sqrt | @ explain"}},
     explain_plan},
    {"eval",
     "Compute a matrix now, wait for it, and keep the result on its device.",
     "force synchronize collect materialize",
     flow::matrix_to_matrix,
     {},
     {{"Time some work", "timeit { @ arange 1000 | @ scale 2 | @ eval }"}},
     evaluate_now},
    {"counters",
     "Show the kernels that the plugin has run, and the memory and matrices that it holds.",
     "statistics memory launches",
     flow::nothing_to_any,
     {},
     {{"The memory in use on all devices", "@ counters | get bytes_in_use"}},
     show_counters},
};

}  // namespace fusile::nu
