#include "plan/signature.hpp"

#include <algorithm>

namespace fusile::plan {
namespace {

/// Each recipe is taken apart by a structured binding, so that a new member cannot be overlooked.
class signer {
 public:
  explicit signer(signature& made) : made_(made) {}

  bool add_entry(const entry& current) {
    const graph::node& own = current.node();
    add(own.work.index(), current.holders, current.will_store, own.was_fused, own.is_foreign,
        own.side_length, own.types.size(), own.inputs.size(), own.lengths);
    for (const dtype type : own.types) add(type);
    for (std::size_t i = 0; i < own.inputs.size(); ++i) {
      add(current.inputs[i], own.inputs[i].output, own.inputs[i].map);
    }
    std::visit([this](const auto& recipe) { add_recipe(recipe); }, own.work);
    return own.get<graph::philox_words>() == nullptr && own.get<graph::mtgp32_draw>() == nullptr;
  }

 private:
  template <class Recipe>
    requires std::is_empty_v<Recipe>
  void add_recipe(const Recipe& /*recipe*/) {}
  void add_recipe(const graph::philox_words& /*words*/) {}
  void add_recipe(const graph::mtgp32_draw& /*draw*/) {}

  void add_recipe(const graph::constant& fixed) {
    const auto& [value] = fixed;
    add_passed({&value, 1});
  }

  void add_recipe(const graph::elementwise& operation) {
    const auto& [code] = operation;
    add(code);
  }

  void add_recipe(const graph::call& traced) {
    const auto& [body, parameters] = traced;
    add(body);
    add_passed(parameters);
  }

  void add_recipe(const graph::reduction& reducing) {
    const auto& [fold, axes] = reducing;
    const auto& [lift, combine, identity, finish, parameters] = fold;
    add(axes.to_ulong(), lift, combine, finish);
    for (const scalar start : identity) add(start.bits());
    add_passed(parameters);
  }

  void add_recipe(const graph::update& writing) {
    const auto& [region] = writing;
    add(region);
  }

  void add_recipe(const graph::scan& scanning) {
    const auto& [stores, combine, combine_tables, finish] = scanning;
    add(stores, combine_tables);
    add_recipe(combine);
    add_recipe(finish);
  }

  void add_recipe(const graph::scatter& scattering) {
    const auto& [mode] = scattering;
    add(mode);
  }

  void add_recipe(const graph::sort& sorting) {
    const auto& [keys, less, descending] = sorting;
    add(keys, less.has_value(), descending);
    if (less) add_recipe(*less);
  }

  void add_passed(std::span<const scalar> passed) {
    add(passed.size());
    for (const scalar& number : passed) {
      add(number.type());
      made_.scalars.push_back(&number);
    }
  }

  template <class... Parts>
  void add(const Parts&... parts) {
    (add_part(parts), ...);
  }

  template <class Number>
    requires std::is_scalar_v<Number>
  void add_part(Number number) {
    made_.words.push_back(static_cast<std::uint64_t>(number));
  }

  void add_part(const shape& lengths) {
    add(lengths.size());
    for (const std::int64_t length : lengths) add(length);
  }

  void add_part(const graph::layout& map) {
    add(map.offset, map.lengths);
    for (std::size_t axis = 0; axis < map.rank(); ++axis) add(map.strides[axis]);
  }

  void add_part(const graph::function& code) { append_structure(code, made_.words); }

  signature& made_;
};

}  // namespace

bool signature::read(const survey& nodes) {
  words.clear();
  scalars.clear();
  signer writer(*this);
  return std::ranges::all_of(nodes, [&](const entry& next) { return writer.add_entry(next); });
}

}  // namespace fusile::plan
