#include "plan/signature.hpp"

#include <unordered_map>

namespace fusile::plan {
namespace {

/// Each kind of node is taken apart by a structured binding, so that a new member cannot be
/// overlooked.
class signature_writer {
 public:
  explicit signature_writer(std::vector<std::uint64_t>& words) : words_(words) {}

  void add_entry(const entry& current) {
    const graph::node& own = *current.node;
    add(own.kind.index() << 5U | word(current.computed()) << 3U | word(current.has_room) << 2U |
            word(current.is_held_outside) << 1U | word(current.will_store),
        own.outputs.size() << 32U | own.inputs.size());
    for (const auto& [lengths, type, memory] : own.outputs) {
      add(word(type) << 1U | word(memory && memory->is_foreign), lengths);
    }
    for (std::size_t i = 0; i < own.inputs.size(); ++i) add_edge(current.inputs[i], own.inputs[i]);
    own.visit([this](const auto& kind) { add_kind(kind); });
  }

 private:
  template <class Number>
  static std::uint64_t word(Number number) {
    return static_cast<std::uint64_t>(number);
  }

  void add_edge(std::uint64_t number, const graph::view& edge) {
    const auto& [source, output, map, slice_id] = edge;
    add(number << 32U | output << 1U | word(slice_id != 0), map);
    // Plans depend on which slices are one and the same, and not on where they lie.
    add(slice_id == 0 ? word(map.offset)
                      : slices_.try_emplace(slice_id, slices_.size()).first->second);
  }

  template <class Kind>
    requires std::is_empty_v<Kind>
  void add_kind(const Kind& /*kind*/) {}

  void add_kind(const graph::philox_words& /*all_values*/) {}

  void add_kind(const graph::constant& fixed) {
    const auto& [value] = fixed;
    add(value.type());
  }

  void add_kind(const graph::elementwise& operation) {
    const auto& [code] = operation;
    add(code);
  }

  void add_kind(const graph::closure& traced) {
    const auto& [body, parameters, inlines_tables] = traced;
    add(body, parameters, inlines_tables);
  }

  void add_kind(const graph::reduction& reducing) {
    const auto& [fold, axes] = reducing;
    const auto& [lift, combine, identity, finish, parameters] = fold;
    add(axes.to_ulong(), lift, combine, finish, parameters);
    for (const scalar start : identity) add(start.bits());
  }

  void add_kind(const graph::update& writing) {
    const auto& [region] = writing;
    add(region);
  }

  void add_kind(const graph::scan& scanning) {
    const auto& [stores, combine, combine_tables, finish, row_length] = scanning;
    add(stores, combine_tables, row_length);
    add_kind(combine);
    add_kind(finish);
  }

  void add_kind(const graph::scatter& scattering) {
    const auto& [mode] = scattering;
    add(mode);
  }

  void add_kind(const graph::sort& sorting) {
    const auto& [keys, less, descending] = sorting;
    add(keys, less.has_value(), descending);
    if (less) add_kind(*less);
  }

  void add_kind(const graph::library_call& called) {
    const auto& [name, arguments, epilogue] = called;
    add(name, arguments);
    add_kind(epilogue);
  }

  template <class... Parts>
  void add(const Parts&... parts) {
    (add_part(parts), ...);
  }

  template <class Number>
    requires std::is_scalar_v<Number>
  void add_part(Number number) {
    words_.push_back(word(number));
  }

  void add_part(const shape& lengths) {
    add(lengths.size());
    for (const std::int64_t length : lengths) add(length);
  }

  /// All but its offset.
  void add_part(const graph::layout& map) {
    add(map.lengths);
    for (const std::int64_t stride : map.strides) add(stride);
  }

  /// Only their types.
  void add_part(const scalars& passed) {
    add(passed.size());
    for (const scalar& number : passed) add(number.type());
  }

  void add_part(const graph::function& code) { append_structure(code, words_); }

  std::vector<std::uint64_t>& words_;
  std::unordered_map<std::uint64_t, std::uint64_t> slices_;
};

}  // namespace

void write_signature(const topological_order& order, std::vector<std::uint64_t>& words) {
  words.assign(1, 2 * order.first_check_entry + (order.may_fail_after_writing ? 1 : 0));
  signature_writer writer(words);
  for (const entry& next : order.entries) writer.add_entry(next);
}

}  // namespace fusile::plan
