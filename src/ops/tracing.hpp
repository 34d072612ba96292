#pragma once

#include <memory>
#include <string>
#include <vector>

#include <fusile/array.hpp>
#include <fusile/detail/trace.hpp>

#include "graph/builder.hpp"
#include "graph/deferred_check.hpp"
#include "graph/node.hpp"

namespace fusile::ops {

using detail::columns;

struct printout;

/// A function's use of one reservation of random draws.
struct draw_check {
  std::int64_t size;

  /// From the function's arguments, with its parameters and tables, to the greatest u64 index
  /// drawn.
  graph::function greatest_index;
};

/// How a lifted function can fail.
struct fault_check {
  /// The function with one more result, which is a u64 fault or 0.
  graph::function body;
  graph::fault_explainer explain;
  device where;
};

/// A status word among a function's tables, to which it reports its faults.
struct watched_status {
  array word;
  graph::fault_explainer explain;
};

struct traced_function;

/// What a lifted function does besides giving results: it writes to vectors, or prints.
class effects {
 public:
  virtual ~effects() = default;

  /// Applies `f` to each element exactly once, and waits.
  virtual columns run(const char* call, const traced_function& f, const columns& inputs) const = 0;

  /// Throws that the algorithm might apply the function any number of times.
  virtual void refuse() const = 0;
};

struct traced_function {
  /// Whether it can be replaced by anything that gives the same results.
  bool is_pure() const { return !printed && !check && watched.empty() && !side_effects; }

  graph::closure closure;

  /// For each table of `closure`, an array that views it. Reads index the whole node's output.
  columns tables;

  /// Null unless the function calls `print`.
  std::shared_ptr<const printout> printed = {};

  std::vector<draw_check> draws = {};

  std::shared_ptr<const fault_check> check = {};
  std::vector<watched_status> watched = {};
  std::shared_ptr<const effects> side_effects = {};
};

/// One call of `print`.
struct message {
  std::string format;
  std::size_t arguments = 0;
};

/// What a function prints for each element.
struct printout {
  std::vector<message> messages;

  /// From the function's arguments to those of all its messages.
  traced_function values;
};

/// The state of one trace. While it lives, it is its thread's current one.
class tracer {
 public:
  /// A captured array's layout, as parameters, which any loop body may repeat.
  struct table {
    array values;
    graph::layout map;
    graph::instruction offset;
    std::vector<graph::instruction> lengths;
    std::vector<graph::instruction> strides;
  };

  /// What tells one reservation from another.
  struct reservation_key {
    std::uint64_t seed;
    std::uint64_t stream;
    std::uint64_t position;
    std::int64_t size;

    friend bool operator==(const reservation_key&, const reservation_key&) = default;
  };

  /// `call` is the public function that traces, for errors.
  explicit tracer(const char* call);
  tracer(const tracer&) = delete;
  tracer& operator=(const tracer&) = delete;
  ~tracer();

  /// Throws if the thread is not tracing.
  static tracer& current();

  static bool is_active();

  const char* call() const { return call_; }
  graph::builder& code() { return code_; }

  /// Throws if the region that made `given` is not open in this trace.
  graph::value value_of(detail::symbol given);
  graph::values values_of(std::span<const detail::symbol> given);

  detail::symbol symbol_for(graph::value made) const;
  detail::symbols symbols_for(const graph::values& made) const;

  /// Runs `body` in a new region, so that no symbol that it is given or makes outlives it.
  graph::values run(detail::symbol_function body, const graph::values& arguments);

  /// A new parameter, for `builder::repeat`.
  graph::instruction capture(scalar number);

  /// The number of the table that reads `values` through `map`, which is added on first use.
  std::size_t capture(const array& values, const graph::layout& map);
  const table& table_at(std::size_t number) const { return tables_[number]; }

  /// Throws inside a traced loop.
  void print(std::string format, const graph::values& arguments);

  /// Notes that `drawn` is the draw at the u64 `index` of a reservation.
  void note_draw(const reservation_key& source, graph::value drawn, graph::value index);

  traced_function finish(const graph::values& results);

 private:
  const char* call_;
  tracer* outer_;
  graph::builder code_;
  scalars parameters_;
  std::vector<table> tables_;
  std::vector<message> messages_;
  graph::values printed_;

  /// For each reservation, each draw followed by its index.
  std::vector<std::pair<reservation_key, graph::values>> draws_;

  /// The function's body, then the loop bodies being traced inside it.
  detail::small_vector<std::uint64_t, 4> open_regions_;
  bool has_unfinished_loop_ = false;
};

}  // namespace fusile::ops
