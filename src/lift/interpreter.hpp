#pragma once

#include "lift/printing.hpp"

namespace fusile::lift {

/// Turns single instructions of a program into those of a function. It knows nothing of control
/// flow: it treats each as if it is reached.
class interpreter {
 public:
  interpreter(const program& code, const detail::lift_request& request, object_table& objects,
              std::set<detail::vector_storage*>& written, std::size_t value_count);

  /// The value of an instruction that has run, of a constant, or of an edge.
  const datum& operator[](value_id id);
  void set(value_id id, datum result) { values_[id] = std::move(result); }

  void run(value_id id) { set(id, evaluate(code_.values[id])); }

  emitter out;
  state current{out};
  memory reachable;
  print_log printed;

 private:
  datum evaluate(const instruction& line);
  datum evaluate_on_pointers(const instruction& line, const datum& a, const datum& b);
  datum reinterpret(const instruction& line);
  datum call(const instruction& line, std::span<const datum> arguments);
  value_type type_of(value_id id) const { return code_.values[id].type; }

  const program& code_;
  const detail::lift_request& request_;
  object_table& objects_;
  std::vector<datum> values_;
};

}  // namespace fusile::lift
