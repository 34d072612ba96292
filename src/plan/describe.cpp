#include <algorithm>

#include "base/fail.hpp"
#include "base/overloaded.hpp"
#include "plan/step.hpp"

// Steps as text, for `explain` and the log.
namespace fusile::plan {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const access& at, std::span<const std::uint64_t> values) {
  return fmt::format("from {} by ({})", static_cast<std::int64_t>(values[at.offset.number]),
                     fmt::join(at.strides.begin(), at.strides.end(), ", "));
}

std::string describe(const buffer_ref& buffer) {
  return fmt::format("{} {}", buffer.type, buffer.lengths);
}

std::string describe(const source& input) {
  switch (input.from) {
    case source::kind::counter: return "counter";
    case source::kind::philox: return fmt::format("{} philox", input.type);
    case source::kind::memory: break;
  }
  return describe(input.buffer);
}

std::string describe(std::string_view role, const graph::function& code) {
  return code.body.empty() ? "" : fmt::format("  {}:\n{}", role, to_string(code, "    "));
}

template <class Kind>
std::string describe_operator(const Kind& holder) {
  return describe("combine", holder.combine) + describe("finish", holder.finish);
}

std::string_view name_of(graph::scan_output stores) {
  switch (stores) {
    case graph::scan_output::last: return "reduce in order";
    case graph::scan_output::kept: return "compact";
    case graph::scan_output::partition: return "partition";
    case graph::scan_output::every: break;
  }
  return "scan";
}

std::string_view name_of(graph::routine name) {
  switch (name) {
    case graph::routine::matrix_product: return "multiply";
    case graph::routine::fourier_pass: return "fft pass";
    case graph::routine::sparse_product: return "sparse product";
    case graph::routine::cholesky_panel: return "cholesky panel";
    case graph::routine::substitution: return "substitution";
    case graph::routine::lu_panel: return "lu panel";
    case graph::routine::qr_panel: return "qr panel";
    case graph::routine::jacobi_sweeps: return "jacobi sweeps";
    case graph::routine::cholesky: return "cholesky";
    case graph::routine::lu: return "lu";
    case graph::routine::triangular_solve: return "triangular solve";
    case graph::routine::qr: return "qr";
    case graph::routine::eigh: return "eigh";
    case graph::routine::svd: return "svd";
    case graph::routine::mtgp32: break;
  }
  return "mtgp32";
}

std::string action(const step& planned) {
  const auto over_all = [&](std::string_view name) {
    return fmt::format("{} {}", name, planned.lengths);
  };
  return std::visit(
      overloaded{[&](const map&) {
                   return over_all(planned.element.uses(graph::op::write) ? "scatter" : "map");
                 },
                 [&](const fold& folding) {
                   const shape kept(std::vector(planned.lengths.begin(),
                                                planned.lengths.begin() + folding.kept_rank));
                   return fmt::format("{} to {}", over_all("reduce"), kept);
                 },
                 [&](const row_stages& staged) {
                   const std::size_t stages =
                       staged.folds.size() + (planned.element.results.empty() ? 0 : 1);
                   return fmt::format("{} in {} stages", over_all("rows"), stages);
                 },
                 [&](const scan& scanning) { return over_all(name_of(scanning.stores)); },
                 [&](const scatter&) { return over_all("scatter"); },
                 [&](const sort&) { return over_all("sort"); },
                 [&](const library_call& called) { return over_all(name_of(called.name)); }},
      planned.kind);
}

bool is_output(const step& planned, const buffer_ref& buffer) {
  return std::ranges::count(planned.outputs, buffer, &output::buffer) > 0;
}

}  // namespace

std::string summary(const step& planned) {
  std::size_t reads = 0;
  for (const source& input : planned.sources) {
    if (input.from == source::kind::memory && !is_output(planned, input.buffer)) ++reads;
  }
  for (const buffer_ref& table : planned.tables) reads += is_output(planned, table) ? 0 : 1;
  const std::size_t checks = std::ranges::count(planned.outputs, true, &output::is_status);
  return fmt::format("{}: {}, {}{}", action(planned), counted(reads, "read"),
                     counted(planned.outputs.size() - checks, "write"),
                     checks > 0 ? ", " + counted(checks, "check") : "");
}

std::string to_string(const step& planned, std::span<const std::uint64_t> values) {
  const auto place = [&](const buffer_ref& buffer) {
    const auto made = std::ranges::find(planned.outputs, buffer, &output::buffer);
    return made != planned.outputs.end() && made->reuses ? ", in place" : "";
  };
  std::string text = summary(planned) + '\n';
  for (std::size_t i = 0; const source& input : planned.sources) {
    text += fmt::format("  input {}: {} {}\n", i++, describe(input), describe(input.at, values));
  }
  for (std::size_t i = 0; const buffer_ref& table : planned.tables) {
    text += fmt::format("  table {}: {}{}\n", i++, describe(table), place(table));
  }
  scalars numbers;
  for (const auto& [type, bits] : planned.scalars) numbers.emplace_back(type, values[bits.number]);
  if (!numbers.empty()) text += fmt::format("  scalars: {}\n", fmt::join(numbers, ", "));

  if (const auto* staged = planned.get<row_stages>()) {
    for (const auto& [element, folding] : staged->folds) {
      text += describe("for each element", element) + describe_operator(folding);
    }
  }
  text +=
      describe(planned.get<sort>() != nullptr ? "compare" : "for each element", planned.element);
  if (const auto* folding = planned.get<fold>()) text += describe_operator(*folding);
  if (const auto* scanning = planned.get<scan>()) text += describe_operator(*scanning);
  for (std::size_t i = 0; const auto& [buffer, at] : planned.targets) {
    text += fmt::format("  output {}: {} {}{}\n", i++, describe(buffer), describe(at, values),
                        place(buffer));
  }
  return text;
}

}  // namespace fusile::plan
